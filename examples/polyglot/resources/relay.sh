#!/usr/bin/env bash
source storm.sh

process() { storm_emit_with --tuple "$STORM_TUPLE"; }

storm_run_bolt
