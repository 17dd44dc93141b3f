# shellcheck shell=bash
# A scripted host, and the assertions. A failed assertion ends the test's subshell.

# play FRAME...: saves stdin as child.sh, after a line that sources the adapter, and pipes it a handshake and the frames.
# The default stream has the fields in $FIELDS. Leaves the files frames, stderr and status.
play() {
  { echo 'source storm.sh' && cat; } >child.sh
  local context="{\"stream->outputfields\":{\"default\":${FIELDS-[\"value\"]}}}"
  printf '%s\nend\n' "{\"conf\":{},\"context\":$context,\"pidDir\":\".\"}" "$@" |
    "$BASH" child.sh 2>stderr | grep -vx end >frames
  echo "${PIPESTATUS[1]}" >status
}

# tuple ID TEXT
tuple() { printf '{"id":"%s","comp":"source","stream":"default","task":1,"tuple":["%s"]}' "$1" "$2"; }

# tick ID
tick() { printf '{"id":"%s","comp":"__system","stream":"__tick","task":-1,"tuple":[1]}' "$1"; }

# expect_frames SUMMARY...: what followed the pid, each as `ack 1`, `emit ["a"] 1` with its anchors, or `error`.
expect_frames() {
  local summary='select(.pid | not) | [.command, (.tuple // empty | tojson), .id // empty, .anchors[]?] | join(" ")'
  expect_equal "$(jq -r "$summary" frames 2>&1)" "$(printf '%s\n' "$@")"
}

# expect_error LINE...: the text of all errors.
expect_error() { expect_equal "$(jq -r 'select(.command == "error").msg' frames)" "$(printf '%s\n' "$@")"; }

expect_status() { expect_equal "$(<status)" "$1"; }

expect_equal() {
  [[ $1 != "$2" ]] || return 0
  printf 'expected:\n%s\nbut got:\n%s\nstderr:\n%s\n' "$2" "$1" "$(<stderr)"
  exit 1
}
