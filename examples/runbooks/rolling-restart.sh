#!/usr/bin/env bash
# Restarts every broker without an outage. If it stops partway (exit 3), run it again.
#
#   rolling-restart.sh ['RESTART COMMAND {id} {host}' [--by-rack]]
set -euo pipefail
default='ssh {host} sudo systemctl restart regent-broker'

regent roll --restart-command "${1:-$default}" "${@:2}"
regent doctor --fail-on critical
