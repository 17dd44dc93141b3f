#!/usr/bin/env bash
# Runs each function test_* of the files *.test.sh here, in a folder and a subshell of its own. Prints TAP.
set -u
tests=$(cd "$(dirname "$0")" && pwd)
PATH=$tests/..:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for file in "$tests/host.sh" "$tests"/*.test.sh; do
  # shellcheck source=/dev/null
  source "$file"
done

count=0 failed=0
for name in $(compgen -A function test_); do
  count=$((count + 1))
  mkdir "$scratch/$name"
  if output=$(cd "$scratch/$name" && "$name" 2>&1); then
    echo "ok $count - $name"
  else
    failed=$((failed + 1))
    echo "not ok $count - $name"
    echo "# ${output//$'\n'/$'\n'# }"
  fi
done
echo "1..$count"
((count > 0 && failed == 0))
