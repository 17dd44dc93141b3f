# shellcheck shell=bash
# Bolts and spouts in bash, over Storm's multilang protocol. The API is in docs/shell-adapter.md.
# It is one file so that it can be copied into a Storm jar, and keeps to bash 3.2, which macOS ships.

# `source` searches PATH before the working directory, and a user's own copy must win.
if [[ -z ${_storm_handed_over-} && -f ./storm.sh && ! ./storm.sh -ef ${BASH_SOURCE[0]} ]]; then
  _storm_handed_over=1
  # shellcheck source=/dev/null
  source ./storm.sh
  return
fi
[[ -z ${_storm_loaded-} ]] || return 0
_storm_loaded=1

# The protocol moves to descriptors 40 and 41, out of the way of the script's own reads and prints.
exec 40<&0 41>&1 </dev/null >&2

STORM_ID='' STORM_COMPONENT='' STORM_STREAM='' STORM_TASK='' STORM_TUPLE='' STORM_JSON=() STORM_TASK_IDS=()
_storm_anchor='' _storm_emit_refused='' _storm_finished='' _storm_on_shamal='' _storm_settled='' _storm_failed_ids=' '
_storm_backlog=() _storm_backlog_head=0 _storm_backlog_tail=0
_storm_manual='' _storm_lines='' _storm_spool_room=0 _storm_spool_mark=storm-$$
_storm_calling='' _storm_failure='' _storm_failed_command='' _storm_failure_depth=0

## Running

# storm_run_bolt [--manual | --lines]: calls `process` for each tuple, and unless manual settles it by the exit status.
# shellcheck disable=SC2120
storm_run_bolt() {
  _storm_handshake bolt
  case $* in
    '') ;;
    --manual) _storm_manual=1 ;;
    --lines) _storm_lines=1 && _storm_count_fields ;;
    *) storm_abort "storm_run_bolt takes either --manual or --lines, not \"$*\"." ;;
  esac
  _storm_start process
  while :; do
    _storm_next_frame
    _storm_parse_tuple
    case $STORM_TASK:$STORM_STREAM in
      -1:__heartbeat) _storm_send '{"command":"sync"}' ;;
      -1:__tick) _storm_tick ;;
      *) _storm_process ;;
    esac
  done
}

# Calls `next`, `ack`, `fail`, `activate` and `deactivate` as the host asks.
storm_run_spout() {
  _storm_handshake spout
  _storm_start next
  while :; do
    _storm_next_frame
    _storm_parse_command
    case $_storm_command in
      next) [[ $_storm_finished ]] || _storm_hook next ;;
      ack | fail) _storm_hook "$_storm_command" "$_storm_text" ;;
      activate | deactivate) _storm_hook "$_storm_command" ;;
    esac
    _storm_send '{"command":"sync"}'
  done
}

_storm_start() {
  _storm_subshell=$BASH_SUBSHELL
  declare -F "$1" >/dev/null || storm_abort "$0 has no function \`$1\`. Define it before the call of ${FUNCNAME[1]}."
  # A subshell cannot set our variables, so it signals. Nothing else has a use for SIGURG.
  trap '_storm_emit_refused=1' URG
  [[ $(trap -p EXIT) ]] || trap '_storm_report_exit $? "$BASH_COMMAND"' EXIT
  _storm_hook initialize
}

_storm_process() {
  _storm_anchor=$STORM_ID _storm_settled=''
  _storm_call process ${_storm_values[@]+"${_storm_values[@]}"}
  _storm_anchor=''
  [[ ! $_storm_manual || $- == *e* ]] || _storm_failure=''
  _storm_report_failure
  if [[ ! $_storm_manual ]]; then
    if ((_storm_status == 0)); then storm_ack; else storm_fail; fi
  elif [[ ! $_storm_settled && ($_storm_emit_refused || $_storm_failure) ]]; then
    storm_fail
    _storm_failed_ids+="$STORM_ID "
    ((${#_storm_failed_ids} < 20000)) || _storm_failed_ids=${_storm_failed_ids:10000}
  fi
}

_storm_tick() {
  _storm_emit_refused=''
  _storm_hook tick
  storm_ack
}

# A hook has no tuple to fail. Under `set -e` its failure ends the script, and otherwise its status means nothing.
_storm_hook() {
  declare -F "$1" >/dev/null || return 0
  _storm_call "$@"
  [[ $_storm_status != 0 && $- == *e* ]] || return 0
  _storm_failure=${_storm_failure:-"\`$1\` returned status $_storm_status under set -e"}
  _storm_report_failure
  exit "$_storm_status"
}

# Calls a function and sets _storm_status. Under `set -e` a failed command ends that call, not the script:
# calling it as a condition would instead switch `set -e` off inside it.
_storm_call() {
  _storm_emit_refused='' _storm_failure='' _storm_errexit=''
  [[ ! $_storm_lines ]] || _storm_begin_spool
  set -E
  trap '_storm_note_failure $? "$BASH_COMMAND" "${PIPESTATUS[@]}"
    case $-:${FUNCNAME-} in *e*:_storm_call) _storm_errexit=1; set +e ;; *e*:*) return $_storm_status ;; esac' ERR
  _storm_calling=$1
  if [[ $_storm_lines && $1 != initialize ]]; then "$@" >&42; else "$@"; fi
  _storm_status=$? _storm_calling=''
  trap - ERR
  [[ ! $_storm_errexit ]] || set -e
  ((_storm_status != 0)) || _storm_failure=''
  [[ ! $_storm_lines ]] || _storm_emit_spool
}

## Failures

# _storm_note_failure STATUS COMMAND PIPE_STATUS...: runs for a failed command, and again for each caller that it fails.
_storm_note_failure() {
  _storm_status=$1
  local depth=${#FUNCNAME[@]} status=$1 command=$2 IFS=' '
  if [[ ! $_storm_failure ]] || ((depth >= _storm_failure_depth)) || [[ $- != *e* && $2 != "$_storm_failed_command" ]]; then
    shift 2
    _storm_failure="\`$command\` failed with status $status"
    (($# < 2)) || _storm_failure="the pipeline with \`$command\` failed with statuses $*"
    _storm_trace
    _storm_failure+=${_storm_text:-$'\n'"  at the end of $_storm_calling"}
    # The function's own `return` is its verdict, not an accident.
    [[ ${FUNCNAME[1]} != _storm_call || ${command%% *} != return ]] || _storm_failure=''
  fi
  _storm_failed_command=$command _storm_failure_depth=$depth
}

_storm_report_failure() {
  [[ ! $_storm_failure || $_storm_emit_refused ]] || storm_error "$_storm_failure"
}

# For what no ERR trap sees, such as `exit 1` or an unset variable under `set -u`.
_storm_report_exit() {
  [[ $1 != 0 && $_storm_calling ]] || return 0
  _storm_trace
  storm_error "\`$2\` ended the script with status $1, in a call of $_storm_calling$_storm_text"
}

# Sets _storm_text to the script's call stack, innermost first.
_storm_trace() {
  local index line
  _storm_text=''
  for ((index = 1; index < ${#FUNCNAME[@]}; index++)); do
    [[ ${FUNCNAME[index]} != _storm_call ]] || break
    [[ ${BASH_SOURCE[index]-} != "${BASH_SOURCE[0]}" ]] || continue
    line=:${BASH_LINENO[index - 1]}
    [[ ${FUNCNAME[index - 1]} != _storm_report_exit ]] || line='' # An EXIT trap is not told the line.
    _storm_text+=$'\n'"  at ${FUNCNAME[index]} (${BASH_SOURCE[index]-$0}$line)"
  done
}

# Reports an emit that cannot be made. Whatever the current call then acks is failed instead.
_storm_refuse() {
  _storm_trace
  storm_error "$1 Nothing was emitted.$_storm_text"
  _storm_emit_refused=1
  [[ $BASH_SUBSHELL == "$_storm_subshell" ]] || kill -URG $$
}

## Printed lines as emits

# Output goes to a nameless file, written on 42 and read on 43: a pipe would need a subshell, which forgets variables.
# Bash cannot empty that file, so a new one is made after each megabyte.
_storm_begin_spool() {
  ((_storm_spool_room > 0)) || _storm_renew_spool
  echo "$_storm_spool_mark" >&42
}

_storm_renew_spool() {
  local file
  file=$(mktemp "${TMPDIR:-/tmp}/storm.XXXXXX") ||
    storm_abort "storm_run_bolt --lines cannot make a file in ${TMPDIR:-/tmp}. Set TMPDIR to a writable folder."
  # shellcheck disable=SC2094
  exec 42>>"$file" 43<"$file"
  rm -f "$file"
  _storm_spool_room=1000000
}

# Emits what the call printed, unless it failed.
_storm_emit_spool() {
  local LC_ALL=C line rest cells
  if ! read -r -u 43 line || [[ $line != "$_storm_spool_mark" ]]; then
    _storm_spool_room=0
    _storm_refuse "With --lines, opening /dev/stdout erases what was printed. Print to stdout as it is, or use >>."
    return 0
  fi
  _storm_spool_room=$((_storm_spool_room - ${#line} - 1))
  while IFS='' read -r -u 43 line || [[ $line ]]; do
    _storm_spool_room=$((_storm_spool_room - ${#line} - 1))
    [[ $_storm_status == 0 && ! $_storm_emit_refused ]] || continue
    rest=$line cells=()
    while ((${#cells[@]} + 1 < _storm_field_count)) && [[ $rest == *$'\t'* ]]; do
      cells+=("${rest%%$'\t'*}") rest=${rest#*$'\t'}
    done
    cells+=("$rest")
    if ((${#cells[@]} == _storm_field_count)); then
      storm_emit "${cells[@]}"
    else
      _storm_refuse "The line \"${line:0:200}\" needs $_storm_field_count values, separated by tabs."
    fi
  done
}

# Sets _storm_field_count for the default stream: 1 if the host does not name its fields.
_storm_count_fields() {
  local LC_ALL=C
  _storm_field_count=1
  _storm_split "$_storm_context"
  _storm_member 'stream->outputfields' || return 0
  _storm_split "$_storm_json"
  _storm_member default || storm_abort "storm_run_bolt --lines emits on the stream default. Declare its outputs."
  _storm_split "$_storm_json"
  _storm_field_count=${#_storm_items[@]}
}

## Emitting

# storm_emit TEXT...: takes no options, so that no value can be mistaken for one.
storm_emit() {
  storm_emit_with -- "$@"
}

# storm_emit_with OPTION... [-- TEXT...]
storm_emit_with() {
  local LC_ALL=C values='' members='' anchors='' anchor=$_storm_anchor need_task_ids=false task=''
  while (($#)); do
    case $1 in
      --) shift && break ;;
      --unanchored) anchor='' && shift && continue ;;
      --task-ids) need_task_ids=true && shift && continue ;;
      --text | --json | --tuple | --stream | --task | --anchor | --id | --json-id) ;;
      *) storm_abort "storm_emit_with has no option \"$1\". Put text values after --, or each after --text." ;;
    esac
    (($# > 1)) || storm_abort "storm_emit_with: $1 needs a value."
    case $1 in
      --json | --json-id | --tuple | --task) _storm_check_json "$1" "$2" || return ;;
      *) _storm_encode "$2" ;;
    esac
    case $1 in
      --text | --json) values+=,$_storm_json ;;
      --tuple) values+=${_storm_json:+,$_storm_json} ;;
      --stream) members+=,\"stream\":$_storm_json ;;
      --task) task=$2 members+=,\"task\":$2 ;;
      --anchor) anchor='' anchors+=,$_storm_json ;;
      --id | --json-id) members+=,\"id\":$_storm_json ;;
    esac
    shift 2
  done
  local text
  for text in "$@"; do
    _storm_encode "$text"
    values+=,$_storm_json
  done
  [[ ! $anchor ]] || anchors=,\"$anchor\"
  [[ ! $anchors ]] || members+=,\"anchors\":[${anchors:1}]
  # A subshell would read tuples while it waits, and lose them when it ends.
  [[ $need_task_ids == false || $BASH_SUBSHELL == "$_storm_subshell" ]] ||
    storm_abort "storm_emit_with: --task-ids cannot work in a subshell or pipeline. Use: while ...; done < <(command)"
  _storm_send "{\"command\":\"emit\",\"tuple\":[${values:1}]$members,\"need_task_ids\":$need_task_ids}"
  if [[ $need_task_ids == true ]]; then _storm_read_task_ids "$task"; fi
}

_storm_scalar='^(-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?|true|false|null|NaN|-?Infinity)$'

# Sets _storm_json to an option's JSON (for --tuple, less its brackets), or refuses the emit: it would spoil the frame.
_storm_check_json() {
  local expected='one JSON value' shape='.'
  case $1 in
    --task) expected='a task id' shape='^[1-9][0-9]*$' ;;
    --tuple) expected='a JSON array' shape='^\[.*\]$' ;;
  esac
  if [[ $2 =~ $shape ]] && { [[ $2 =~ $_storm_scalar ]] || _storm_was_received "$2" || _storm_is_json "$2"; }; then
    _storm_json=$2
    [[ $1 != --tuple ]] || _storm_json=${2:1:${#2}-2}
    return 0
  fi
  _storm_refuse "storm_emit_with: $1 needs $expected, not \"${2:0:200}\"."
  return 1
}

_storm_was_received() {
  local json
  for json in "$STORM_TUPLE" ${STORM_JSON[@]+"${STORM_JSON[@]}"}; do
    [[ $json != "$1" ]] || return 0
  done
  return 1
}

_storm_is_json() {
  [[ $(jq -s length 2>/dev/null <<<"$1") == 1 ]] || return 1
  # jq also takes 08, .5 and nan, so what lies between the strings is checked here.
  local json=${1//\\\\/} bare='' index word
  _storm_cut "${json//\\\"/}" \"
  for ((index = 0; index < ${#_storm_pieces[@]}; index += 2)); do bare+=" ${_storm_pieces[index]}"; done
  _storm_cut "$bare" $'[]{},: \t\r\n'
  for word in ${_storm_pieces[@]+"${_storm_pieces[@]}"}; do
    [[ ! $word || $word =~ $_storm_scalar ]] || return 1
  done
}

## Other commands

# shellcheck disable=SC2120 # Scripts pass an id.
storm_ack() { _storm_settle ack "${1-$STORM_ID}"; }
# shellcheck disable=SC2120
storm_fail() { _storm_settle fail "${1-$STORM_ID}"; }
storm_error() { _storm_send_text error msg "$1"; }

# _storm_settle VERDICT ID
_storm_settle() {
  # A manual bolt may still hold a tuple that was failed for it, and a second verdict would end a Storm worker.
  [[ $_storm_failed_ids != *" $2 "* ]] || return 0
  [[ $2 != "$STORM_ID" ]] || _storm_settled=1
  if [[ $_storm_emit_refused ]]; then _storm_send_text fail id "$2"; else _storm_send_text "$1" id "$2"; fi
}

# storm_log MESSAGE [trace|debug|info|warn|error]
storm_log() {
  local level index=0
  for level in trace debug info warn error; do
    if [[ $level == "${2-info}" ]]; then
      _storm_send_text log msg "$1" ",\"level\":$index"
      return
    fi
    index=$((index + 1))
  done
  storm_abort "storm_log has no level \"$2\". Quote the message, and choose from trace, debug, info, warn and error."
}

# storm_count NAME [BY], storm_gauge NAME VALUE and storm_histogram NAME VALUE need no registration.
storm_count() { _storm_measure '' "${1-}" "${2-1}"; }
storm_gauge() { _storm_measure gauge "${1-}" "${2-}"; }
storm_histogram() { _storm_measure histogram "${1-}" "${2-}"; }

# _storm_measure KIND NAME VALUE: only Shamal is told, since Storm dies of a name that it lacks.
_storm_measure() {
  [[ $_storm_on_shamal ]] || return 0
  local LC_ALL=C params=$3 padded='^[[:space:]]*(-?)0*([0-9]*)([.eE][-+.eE0-9]*)?[[:space:]]*$'
  # wc pads a number, date gives 08 and bc gives .5.
  [[ $3 != *[0-9]* || ! $3 =~ $padded ]] || params=${BASH_REMATCH[1]}${BASH_REMATCH[2]:-0}${BASH_REMATCH[3]}
  if [[ $params == null || ! $params =~ $_storm_scalar ]]; then _storm_encode "$3" && params=$_storm_json; fi
  [[ ! $1 ]] || params="{\"$1\":$params}"
  _storm_send_text metrics name "$2" ",\"params\":$params"
}

# Says that a spout has nothing more. Storm has no such command, and would die of it.
storm_finish() {
  _storm_finished=1
  [[ ! $_storm_on_shamal ]] || _storm_send '{"command":"finish"}'
}

# storm_abort MESSAGE: stops the whole run. On Storm it is an error and an exit.
storm_abort() {
  if [[ $_storm_on_shamal ]]; then _storm_send_text abort msg "$1"; else storm_error "$1"; fi
  _storm_calling=''
  exit 1
}

# storm_conf KEY [DEFAULT], and the same for storm_context: prints a value, or fails if there is none.
storm_conf() { _storm_look_up "$_storm_conf" "$@"; }
storm_context() { _storm_look_up "$_storm_context" "$@"; }

_storm_look_up() {
  local LC_ALL=C
  _storm_split "$1"
  if _storm_member "$2" && [[ $_storm_json != null ]]; then
    _storm_decode "$_storm_json"
  else
    (($# > 2)) || return 1
    _storm_text=$3
  fi
  printf '%s\n' "$_storm_text"
}

## The wire

_storm_send() {
  printf '%s\nend\n' "$1" >&41
}

# _storm_send_text COMMAND KEY TEXT [MORE_MEMBERS]
_storm_send_text() {
  local LC_ALL=C
  _storm_encode "$3"
  _storm_send "{\"command\":\"$1\",\"$2\":$_storm_json${4-}}"
}

# Sets _storm_frame, or exits when the host has gone.
_storm_read_frame() {
  local LC_ALL=C line
  _storm_frame=''
  while IFS='' read -r -u 40 line; do
    [[ $line != end ]] || return 0
    _storm_frame+=$line
  done
  exit 0
}

_storm_next_frame() {
  if ((_storm_backlog_head < _storm_backlog_tail)); then
    _storm_frame=${_storm_backlog[_storm_backlog_head]}
    unset "_storm_backlog[_storm_backlog_head]"
    _storm_backlog_head=$((_storm_backlog_head + 1))
  else
    _storm_read_frame
  fi
}

# A direct emit gets no reply. Any other waits for it, and keeps the frames that come first.
# shellcheck disable=SC2034 # Read by scripts.
_storm_read_task_ids() {
  STORM_TASK_IDS=("$1")
  [[ ! $1 ]] || return 0
  while _storm_read_frame && [[ $_storm_frame != \[* ]]; do
    _storm_backlog[_storm_backlog_tail++]=$_storm_frame
  done
  _storm_split "$_storm_frame"
  STORM_TASK_IDS=(${_storm_items[@]+"${_storm_items[@]}"})
}

_storm_handshake() {
  local LC_ALL=C
  _storm_read_frame
  _storm_split "$_storm_frame"
  if _storm_member shamal; then _storm_on_shamal=1; fi
  _storm_member conf && _storm_conf=$_storm_json
  _storm_member context && _storm_context=$_storm_json
  _storm_member pidDir && _storm_decode "$_storm_json"
  : >|"$_storm_text/$$"
  _storm_send "{\"pid\":$$${_storm_on_shamal:+,\"role\":\"$1\"}}"
}

# shellcheck disable=SC2034 # Read by scripts.
_storm_parse_tuple() {
  local LC_ALL=C index json
  _storm_split "$_storm_frame"
  for ((index = 0; index < ${#_storm_items[@]}; index += 2)); do
    json=${_storm_items[index + 1]}
    case ${_storm_items[index]} in
      '"id"') _storm_decode "$json" && STORM_ID=$_storm_text ;;
      '"comp"') _storm_decode "$json" && STORM_COMPONENT=$_storm_text ;;
      '"stream"') _storm_decode "$json" && STORM_STREAM=$_storm_text ;;
      '"task"') STORM_TASK=$json ;;
      '"tuple"') STORM_TUPLE=$json ;;
    esac
  done
  _storm_split "$STORM_TUPLE"
  STORM_JSON=() _storm_values=()
  for json in ${_storm_items[@]+"${_storm_items[@]}"}; do
    _storm_decode "$json"
    STORM_JSON+=("$json") _storm_values+=("$_storm_text")
  done
}

# Sets _storm_command, and leaves the id's text in _storm_text and its JSON in STORM_JSON.
_storm_parse_command() {
  local LC_ALL=C
  _storm_split "$_storm_frame"
  _storm_member command && _storm_command=${_storm_json//\"/}
  _storm_member id || _storm_json='""'
  STORM_JSON=("$_storm_json")
  _storm_decode "$_storm_json"
}

## JSON. It is cut up here because jq takes 25 ms to start and rounds large integers. Callers set LC_ALL=C.

# Sets _storm_items to the JSON of an array's items, or of an object's keys and values in turn.
_storm_split() {
  local json=$1 piece literal mark item='' depth=0 in_string=''
  # Respelt so that every quote left bounds a string, and every backslash starts an escape.
  json=${json//\\\\/\\u005c}
  _storm_cut "${json//\\\"/\\u0022}" \"
  _storm_items=()
  for piece in "${_storm_pieces[@]}"; do
    if [[ $in_string ]]; then
      item+=\"$piece\" in_string=''
      continue
    fi
    in_string=1 piece=${piece//[[:space:]]/}
    while [[ $piece ]]; do
      literal=${piece%%[][\{\},:]*}
      item+=$literal mark=${piece:${#literal}:1} piece=${piece:${#literal}+1}
      case $depth$mark in
        0[[\{]) depth=1 ;;
        1[]\},:]) [[ ! $item ]] || _storm_items+=("$item") && item='' ;;
        *[[\{]) item+=$mark depth=$((depth + 1)) ;;
        *[]\}]) item+=$mark depth=$((depth - 1)) ;;
        *) item+=$mark ;;
      esac
    done
  done
}

# Sets _storm_json to the value under a key of the object that was split last.
_storm_member() {
  local index
  for ((index = 0; index < ${#_storm_items[@]}; index += 2)); do
    _storm_decode "${_storm_items[index]}"
    _storm_json=${_storm_items[index + 1]}
    [[ $_storm_text != "$1" ]] || return 0
  done
  return 1
}

# _storm_cut TEXT SEPARATOR: sets _storm_pieces. Word splitting is bash's only way to do this in linear time.
_storm_cut() {
  local IFS=$2 options=$-
  set -f
  # shellcheck disable=SC2206
  _storm_pieces=($1)
  [[ $options == *f* ]] || set +f
}

# Sets _storm_text from an item of _storm_split: a string's text, or any other value's JSON.
_storm_decode() {
  _storm_text=$1
  [[ $1 == \"* ]] || return 0
  _storm_text=${1:1:${#1}-2}
  [[ $_storm_text == *\\* ]] || return 0
  local index piece code character
  _storm_cut "$_storm_text" \\
  _storm_text=${_storm_pieces[0]}
  for ((index = 1; index < ${#_storm_pieces[@]}; index++)); do
    piece=${_storm_pieces[index]}
    case $piece in
      u*)
        code=$((16#${piece:1:4}))
        if [[ $piece == u[dD][89abAB]?? && ${_storm_pieces[index + 1]-} == u[dD][c-fC-F]* ]]; then
          piece=${_storm_pieces[++index]}
          code=$((0x10000 + (code - 0xD800) * 0x400 + 16#${piece:1:4} - 0xDC00))
        fi
        _storm_utf8 "$code"
        _storm_text+=$_storm_character${piece:5}
        ;;
      /*) _storm_text+=$piece ;;
      *)
        printf -v character %b "\\${piece:0:1}"
        _storm_text+=$character${piece:1}
        ;;
    esac
  done
}

# Sets _storm_character to a code point's bytes, whatever the locale. NUL and lone surrogates become U+FFFD.
_storm_utf8() {
  local code=$(($1 == 0 || ($1 >= 0xD800 && $1 <= 0xDFFF) ? 0xFFFD : $1)) bytes
  local last=$((0x80 | code & 63)) second_last=$((0x80 | code >> 6 & 63))
  if ((code < 0x80)); then
    bytes=("$code")
  elif ((code < 0x800)); then
    bytes=($((0xC0 | code >> 6)) "$last")
  elif ((code < 0x10000)); then
    bytes=($((0xE0 | code >> 12)) "$second_last" "$last")
  else
    bytes=($((0xF0 | code >> 18)) $((0x80 | code >> 12 & 63)) "$second_last" "$last")
  fi
  printf -v _storm_character '\\x%02x' "${bytes[@]}"
  printf -v _storm_character %b "$_storm_character"
}

# Sets _storm_json to a text as a JSON string.
_storm_encode() {
  local text=${1//\\/\\\\} control code
  text=${text//\"/\\\"}
  while [[ $text =~ [[:cntrl:]] ]]; do
    control=${BASH_REMATCH[0]}
    printf -v code %04x "'$control"
    text=${text//"$control"/\\u$code}
  done
  _storm_json=\"$text\"
}
