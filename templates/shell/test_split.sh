#!/usr/bin/env bash
set -euo pipefail

# `shamal feed` fails unless each line is acked.
words=$(shamal feed --json -- bash split.sh <<<"North wind" | jq -r 'select(.event == "emit") | .values[0]')
diff <(printf '%s\n' north wind) - <<<"$words"
echo "ok: emits each word in lower case"
