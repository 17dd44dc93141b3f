#!/usr/bin/env bash
# shellcheck source=/dev/null
source storm.sh

process() {
  local words word
  read -ra words <<<"$(tr '[:upper:]' '[:lower:]' <<<"$1")"
  for word in "${words[@]}"; do storm_emit "$word"; done
}

storm_run_bolt
