#!/usr/bin/env bash
# The test components of docs/conformance.md, for Shamal's shell adapter.
source storm.sh

# report KIND_JSON VALUE_JSON
report() { storm_emit_with --stream report --unanchored --json "$1" --json "$2"; }

# perform ACTION VALUE_JSON VALUE_TEXT [EMIT_OPTION...]
perform() {
  local number IFS=,
  case $1 in
    echo) storm_emit_with --json "$2" "${@:4}" ;;
    route) storm_emit_with --json "$2" --task-ids "${@:4}" && report "$2" "[${STORM_TASK_IDS[*]-}]" ;;
    direct) storm_emit_with --json "$2" --stream direct --task 7 "${@:4}" ;;
    count) for number in 1 2 3; do storm_emit_with --json "$number" "${@:4}"; done ;;
    sleep) storm_emit_with --json "$2" "${@:4}" && sleep "$2" ;;
    log) storm_log "$3" warn ;;
    metric) storm_count seen "$2" ;;
    print) echo "$3" ;;
    throw) storm_error "$3" && return 1 ;;
    unwritable) storm_emit_with --json '{' ;;
    finish) storm_finish ;;
    abort) storm_abort "$3" ;;
  esac
}

run_bolt() {
  held=()
  initialize() { if greeting=$(storm_conf conformance.greeting); then storm_log "$greeting $(storm_context taskid)"; fi; }
  tick() { report '"tick"' "${STORM_JSON[0]}"; }
  process() {
    local id anchors=()
    case $1 in
      fail) storm_fail && return ;;
      hold) held+=("$STORM_ID") && return ;;
      origin) report '"origin"' "[\"$STORM_COMPONENT\",\"$STORM_STREAM\",$STORM_TASK]" ;;
      release)
        for id in "${held[@]}"; do anchors+=(--anchor "$id"); done
        storm_emit_with --json "${STORM_JSON[1]}" "${anchors[@]}"
        for id in "${held[@]}"; do storm_ack "$id"; done
        held=()
        ;;
    esac
    if perform "$1" "${STORM_JSON[1]}" "$2"; then storm_ack; else storm_fail; fi
  }
  storm_run_bolt --manual
}

# shellcheck disable=SC2154 # The adapter's own splitter reads the script, since jq would round its large ids.
run_spout() {
  initialize() { _storm_split "$(storm_conf conformance.script)" && script=(${_storm_items[@]+"${_storm_items[@]}"}); }
  next() {
    ((${#script[@]})) || return 0
    _storm_split "${script[0]}" && script=("${script[@]:1}")
    local action=${_storm_items[0]//\"/} json=${_storm_items[1]}
    perform "$action" "$json" "${json//\"/}" --json-id "$json"
  }
  activate() { report '"activate"' null; }
  deactivate() { report '"deactivate"' null; }
  ack() { report '"ack"' "${STORM_JSON[0]}"; }
  fail() { report '"fail"' "${STORM_JSON[0]}"; }
  storm_run_spout
}

case $1 in
  bolt) run_bolt ;;
  spout) run_spout ;;
  idle-spout) next() { :; } && storm_run_spout ;;
esac
