#!/usr/bin/env bash
# Evens out the brokers' disks and traffic, copying at most MAX_BYTES. It suits a nightly job: it
# changes nothing on a cluster that is even or broken, and carries on from a run that was cut short.
#
#   even-out-load.sh [MAX_BYTES]        as in: even-out-load.sh 200GiB
set -euo pipefail
(($# <= 1)) || { echo "usage: $0 [MAX_BYTES]" >&2; exit 2; }
limit=()
(($# == 0)) || limit=(--max-bytes "$1")

# --wait lets others' moves end first, and lagging replicas catch up.
result=$(regent rebalance "${limit[@]}" --throttle "${THROTTLE:-auto}" --yes --wait --output json)

jq -r '
  if .state == "balanced" then "Nothing to do."
  else "Changed \(.summary.partitions_changed) partitions, and copied \(.summary.bytes) bytes."
  end,
  (.rollback_file // empty | "The rollback plan is in \(.)."),
  if .load.within_band then empty else "Some brokers are still outside the band." end
' <<<"$result"
