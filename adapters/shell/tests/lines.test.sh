# shellcheck shell=bash

test_each_printed_line_is_an_anchored_emit() {
  play "$(tuple 1 'a b')" "$(tuple 2 '')" "$(tuple 3 ' \\n\t*')" <<'END'
set -euo pipefail
initialize() { echo starting; }
process() { printf %s "$1" | tr ' ' '\n'; echo aside >&2; }
storm_run_bolt --lines
END
  expect_frames 'emit ["a"] 1' 'emit ["b"] 1' 'ack 1' 'ack 2' 'emit [""] 3' 'emit ["\\n\t*"] 3' 'ack 3'
  expect_equal "$(<stderr)" $'starting\naside\naside\naside'
}

test_tabs_separate_fields_and_the_last_takes_the_rest() {
  FIELDS='["a","b"]' play "$(tuple 1 '\tx')" "$(tuple 2 'x\ty\tz')" "$(tuple 3 x)" <<'END'
process() { echo "$1"; }
storm_run_bolt --lines
END
  expect_frames 'emit ["","x"] 1' 'ack 1' 'emit ["x","y\tz"] 2' 'ack 2' error 'fail 3'
  expect_error 'The line "x" needs 2 values, separated by tabs. Nothing was emitted.'
}

test_a_call_that_fails_emits_none_of_its_lines() {
  play "$(tuple 1 bad)" "$(tuple 2 good)" <<'END'
process() { echo "$1"; [[ $1 == good ]] || return 1; }
storm_run_bolt --lines
END
  expect_frames 'fail 1' 'emit ["good"] 2' 'ack 2'
}

test_variables_last_between_calls_and_a_tick_prints_too() {
  play "$(tuple 1 a)" "$(tuple 2 b)" "$(tick 3)" <<'END'
process() { seen+=$1; }
tick() { echo "$seen"; }
storm_run_bolt --lines
END
  expect_frames 'ack 1' 'ack 2' 'emit ["ab"]' 'ack 3'
}

test_lines_outlast_their_file_and_leave_none_behind() {
  mkdir temporary
  TMPDIR=$PWD/temporary play "$(tuple 1 600000)" "$(tuple 2 600000)" "$(tuple 3 1)" <<'END'
process() { printf '%*s\n' "$1" ''; }
storm_run_bolt --lines
END
  expect_equal "$(jq '.tuple[0] // empty | length' frames | xargs)" '600000 600000 1'
  expect_equal "$(ls temporary)" ''
}

test_lines_that_were_erased_fail_that_input_alone() {
  play "$(tuple 1 erase)" "$(tuple 2 keep)" <<'END'
process() { echo one; if [[ $1 == erase ]]; then : >/dev/stdout; fi; echo two >>/dev/stdout; }
storm_run_bolt --lines
END
  expect_frames error 'fail 1' 'emit ["one"] 2' 'emit ["two"] 2' 'ack 2'
}
