#!/usr/bin/env bash
# Runs every linter and type checker, and fails at the end if any of them did.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install-tools.sh linters
PATH=$PWD/node_modules/.bin:$PWD/.tools/linters/bin:$PATH

failed=()
check() {
  echo "> $*"
  "$@" || failed+=("$1")
}

shellcheck_all() {
  git grep -lzE --untracked '^#(!.*[/ ](ba)?sh$| shellcheck shell=)' -- ':!*.md' ':!*.ts' | xargs -0 shellcheck
}

check biome check --error-on-warnings
check tsc
check tsc -p web
check tsc -p adapters/javascript
check knip --no-progress
check rubocop --format quiet
check ruff check
check ruff format --check
check mypy
# Apart, because it shares the adapter's module name.
check mypy adapters/python/fallback
check shellcheck_all

if [[ ${#failed[@]} -gt 0 ]]; then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
