#!/usr/bin/env bash
# Installs what the named areas need, then runs their tests.
# Usage: npm run test:integration -- AREA... [--install-only | VITEST OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."

usage() {
  echo "test:integration: $1. Name one or more of: chaos clients cluster conformance connectors daemons deno faults jars package ruby state storm streamparse trident ui workloads." >&2
  exit 2
}

tools=(base)
folders=()
while [[ $# -gt 0 && $1 != -* ]]; do
  case $1 in
    clients | cluster | jars | storm | workloads) tools+=(python ruby storm) ;;
    conformance) tools+=(python ruby storm go) ;;
    package) tools+=(ruby deno node20 node24) ;;
    ruby) tools+=(ruby) ;;
    streamparse) tools+=(streamparse) ;;
    daemons) tools+=(zookeeper storm streamparse) ;;
    faults) tools+=(zookeeper) ;;
    deno) tools+=(deno) ;;
    state | trident) tools+=(python ruby storm zookeeper) ;;
    connectors) tools+=(storm zookeeper kafka redis memcached beanstalkd postgresql) ;;
    ui) tools+=(chromium promtool otlp python streamparse) ;;
    chaos) ;;
    *) usage "unknown area \"$1\"" ;;
  esac
  folders+=("test/integration/$1/")
  shift
done
[[ ${#folders[@]} -gt 0 ]] || usage "no area given"

scripts/install-tools.sh "${tools[@]}"
[[ ${1-} != --install-only ]] || exit 0
npm run --silent build
exec npx vitest run --config test/integration/vitest.config.js "${folders[@]}" "$@"
