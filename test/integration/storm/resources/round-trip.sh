#!/usr/bin/env bash
# One tuple from a spout through a bolt to a sink, which refuses it once. Each writes what it saw into `test.out`.
source storm.sh
role=$1

initialize() { out=$(storm_conf test.out); }

send() { storm_emit_with --json-id 9007199254740993 --text $'a/"b"\\ é 😀\n\t$(c)' --json 18446744073709551617; }

next() {
  send
  storm_finish
}

fail() { send; }

ack() { printf %s "$1" >"$out/acked"; }

process() {
  if [[ $role == echo ]]; then
    storm_emit_with --stream echoes --task-ids --text "$1" --json "$2"
    printf %s "${STORM_TASK_IDS[*]}" >"$out/task-ids"
  elif [[ -e $out/received ]]; then
    printf '%s|%s' "$@" >"$out/received"
  else
    storm_log "Refusing the first delivery" warn
    touch "$out/received"
    return 1
  fi
}

if [[ $role == spout ]]; then storm_run_spout; else storm_run_bolt; fi
