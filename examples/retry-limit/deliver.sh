#!/usr/bin/env bash
# The lighthouse answers only at the third attempt, and the shipwreck never. `return 1` fails the tuple.
source storm.sh

process() {
  local address=$1 attempt=$2
  case $address in
    lighthouse) ((attempt >= 3)) || return 1 ;;
    shipwreck) return 1 ;;
  esac
  storm_emit_with --tuple "$STORM_TUPLE"
}

storm_run_bolt
