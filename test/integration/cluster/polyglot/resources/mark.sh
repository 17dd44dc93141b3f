#!/usr/bin/env bash
source storm.sh

process() { printf '%s=%s %s\n' "$1" "$2" "$MARK"; }

storm_run_bolt --lines
