#!/usr/bin/env bash
# The first process of the cluster's namespaces. When its input ends so does it, and the kernel kills all the others.
# Usage: daemons.sh STORMCTL [NAME=VALUE...]    (the variables are the supervisor's alone)
set -euo pipefail
ip link set lo up
for daemon in zookeeper nimbus; do
  "$1" daemon "$daemon" >"$STORM_HOME/logs/$daemon.log" 2>&1 </dev/null &
done
env "${@:2}" "$1" daemon supervisor >"$STORM_HOME/logs/supervisor.log" 2>&1 </dev/null &
echo started
read -r || true
