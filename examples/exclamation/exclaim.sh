#!/usr/bin/env bash
# With --lines, each line that `process` prints is an emit.
source storm.sh

process() { printf '%s!!!\n' "$1"; }

storm_run_bolt --lines
