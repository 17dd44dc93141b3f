#!/usr/bin/env bash
# Draws one row of a bar chart for each word.
source storm.sh

process() {
  local word=$1 count=$2 highest=$3 bar row
  printf -v bar '%*s' $((40 * count / highest)) ''
  printf -v row '%9d  %-40s  %s' "$count" "${bar// /#}" "$word"
  storm_emit "$row"
}

storm_run_bolt
