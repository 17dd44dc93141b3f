# shellcheck shell=bash disable=SC2016 # The backquotes and dollars in expected messages are text.

test_a_failed_command_is_reported_with_its_stack() {
  local option
  for option in -e +e; do
    play "$(tuple 1 missing)" "$(tuple 2 child.sh)" <<END
set $option
check() {
  test -f "\$1"
}
process() {
  check "\$1"
}
storm_run_bolt
END
    expect_frames error 'fail 1' 'ack 2'
    expect_error '`test -f "$1"` failed with status 1' '  at check (child.sh:4)' '  at process (child.sh:7)'
  done
}

test_a_failed_pipeline_is_reported_with_each_status() {
  play "$(tuple 1 a)" <<'END'
set -eo pipefail
process() { sh -c 'exit 3' | sort; }
storm_run_bolt
END
  expect_error 'the pipeline with `sort` failed with statuses 3 0' '  at process (child.sh:3)'
}

test_without_errexit_only_the_deciding_failure_is_reported() {
  play "$(tuple 1 a)" "$(tuple 2 b)" <<'END'
shrug() { false; }
process() {
  shrug
  test "$1" = a
}
storm_run_bolt
END
  expect_frames 'ack 1' error 'fail 2'
  expect_error '`test "$1" = a` failed with status 1' '  at process (child.sh:5)'
}

test_return_is_a_verdict_and_no_error() {
  local option
  for option in -e +e; do
    play "$(tuple 1 a)" <<<"set $option; process() { false || return 3; }; storm_run_bolt"
    expect_frames 'fail 1'
  done
}

test_a_failed_hook_under_errexit_ends_the_script() {
  play '{"command":"next"}' '{"command":"next"}' <<'END'
set -e
next() { sh -c 'exit 4'; storm_emit unreached; }
storm_run_spout
END
  expect_frames error
  expect_error "\`sh -c 'exit 4'\` failed with status 4" '  at next (child.sh:3)'
  expect_status 4
}

test_an_exit_is_reported_with_its_stack() {
  play "$(tuple 1 a)" <<'END'
give_up() { exit 5; }
process() { give_up; }
storm_run_bolt
END
  expect_error '`exit 5` ended the script with status 5, in a call of process' \
    '  at give_up (child.sh)' '  at process (child.sh:3)'
  expect_status 5
}

test_an_unset_variable_is_reported() {
  play "$(tuple 1 a)" <<<'set -u; process() { echo "$typo"; }; storm_run_bolt'
  expect_equal "$(grep -c 'echo.*typo.* ended the script' frames) $(<stderr)" '1 child.sh: line 2: typo: unbound variable'
}

test_the_scripts_own_exit_trap_is_kept() {
  play <<<'trap "echo tidied" EXIT; process() { :; }; storm_run_bolt'
  expect_equal "$(<stderr)" tidied
}

test_a_refused_emit_is_reported_once_with_its_line() {
  play "$(tuple 1 word)" <<'END'
set -e
process() { storm_emit_with --json "$1"; }
storm_run_bolt
END
  expect_frames error 'fail 1'
  expect_error 'storm_emit_with: --json needs one JSON value, not "word". Nothing was emitted.' \
    '  at process (child.sh:3)'
}

test_what_jq_takes_but_json_does_not_is_refused() {
  play "$(tuple 1 08)" "$(tuple 2 '[.5]')" "$(tuple 3 nan)" "$(tuple 4 ' {\"08 \\\" .5\": [-1e3, \"\"]}')" <<'END'
process() { storm_emit_with --json "$1"; }
storm_run_bolt
END
  expect_equal "$(jq -r '.command // empty' frames | xargs)" 'error fail error fail error fail emit ack'
}

test_a_refused_emit_in_a_pipeline_fails_the_input() {
  play "$(tuple 1 word)" "$(tuple 2 2)" <<'END'
process() { echo "$1" | while read -r json; do storm_emit_with --json "$json" || true; done; }
storm_run_bolt
END
  expect_frames error 'fail 1' 'emit [2] 2' 'ack 2'
}

test_a_refused_emit_fails_what_a_manual_bolt_then_acks() {
  play "$(tuple 1 hold)" "$(tuple 2 word)" "$(tuple 3 hold)" "$(tick 4)" <<'END'
join() { storm_emit_with --anchor "$held" --json word; storm_ack "$held"; }
process() { if [[ $1 == hold ]]; then held=$STORM_ID; else join; storm_ack; fi; }
tick() { join; }
storm_run_bolt --manual
END
  expect_frames error 'fail 1' 'fail 2' error 'fail 3' 'fail 4'
}

test_a_manual_bolts_input_gets_one_verdict_after_a_refused_emit() {
  play "$(tuple 1 word)" "$(tick 2)" <<'END'
process() { held=$STORM_ID; storm_emit_with --json "$1"; }
tick() { storm_ack "$held"; }
storm_run_bolt --manual
END
  expect_frames error 'fail 1' 'ack 2'
}

test_a_manual_bolts_status_counts_only_under_errexit() {
  play "$(tuple 1 a)" <<<'set -e; process() { false; storm_ack; }; storm_run_bolt --manual'
  expect_frames error 'fail 1'
  play "$(tuple 1 a)" <<<'process() { storm_ack; [[ $1 == b ]] && echo b; }; storm_run_bolt --manual'
  expect_frames 'ack 1'
}
