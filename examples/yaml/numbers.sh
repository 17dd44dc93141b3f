#!/usr/bin/env bash
# Emits 1 to `squares.count`, replays what fails, and finishes when every number is acked.
source storm.sh

initialize() { count=$(storm_conf squares.count) sent=0 acked=0; }

send() { storm_emit_with --id "$1" --json "$1"; }

next() {
  if ((sent < count)); then
    send $((++sent))
  elif ((acked == sent)); then
    storm_finish
  fi
}

ack() { acked=$((acked + 1)); }

fail() { send "$1"; }

storm_run_spout
