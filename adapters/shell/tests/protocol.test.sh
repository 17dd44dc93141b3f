# shellcheck shell=bash

test_a_bolt_emits_acks_and_answers_heartbeats() {
  play "$(tuple 1 a)" '{"id":"2","comp":null,"stream":"__heartbeat","task":-1,"tuple":[]}' <<'END'
process() { storm_emit "$1!"; }
storm_run_bolt
END
  expect_frames 'emit ["a!"] 1' 'ack 1' sync
  expect_equal "$(ls -- [0-9]*)" "$(jq '.pid // empty' frames)"
}

test_a_spout_syncs_after_each_command() {
  play '{"command":"next"}' '{"command":"fail","id":"7"}' '{"command":"ack","id":"7"}' <<'END'
next() { storm_emit_with --id 7 -- first; }
fail() { storm_emit_with --id "$1" -- again; }
storm_run_spout
END
  expect_frames 'emit ["first"] 7' sync 'emit ["again"] 7' sync sync
  expect_status 0
}

test_prints_and_reads_stay_out_of_the_protocol() {
  play "$(tuple 1 a)" "$(tuple 2 b)" <<'END'
echo before
cat
process() { echo end; cat; }
storm_run_bolt
END
  expect_frames 'ack 1' 'ack 2'
  expect_equal "$(<stderr)" $'before\nend\nend'
}

test_it_exits_quietly_if_input_ends_while_it_waits_for_task_ids() {
  play "$(tuple 1 a)" <<'END'
set -euo pipefail
process() { storm_emit_with --task-ids -- "$1"; storm_emit unreached; }
storm_run_bolt
END
  expect_frames 'emit ["a"] 1'
  expect_status 0
}

test_a_wrong_option_is_reported_after_the_handshake() {
  play <<<'storm_run_bolt --line'
  expect_equal "$(head -1 frames | jq -c keys)" '["pid"]'
  expect_error 'storm_run_bolt takes either --manual or --lines, not "--line".'
  expect_status 1
}
