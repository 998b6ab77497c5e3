#!/usr/bin/env bash
# Says why partitions are offline and how to get them back, and exits 4 while any is.
# With --accept-loss it elects the most complete surviving copy of each, which may lose records.
# No setting is changed, so there is none to switch off afterwards.
#
#   recover-offline-partitions.sh [--accept-loss]
set -euo pipefail
[[ $# == 0 || $* == --accept-loss ]] || { echo "usage: $0 [--accept-loss]" >&2; exit 2; }

offline() {
  regent snapshot | jq -c '
    if .stale then "There is no controller: run regent doctor.\n" | halt_error(4) else . end
    | {partitions: [.partitions[] | select(.leader == -1) | {topic, partition}]}'
}

none='{"partitions":[]}'
partitions=$(offline)
if [[ $partitions != "$none" && $# == 1 ]]; then
  # A partition with no live replica fails here, and is explained below.
  regent elect --election-type unclean --path-to-json-file - --yes <<<"$partitions" || (($? == 1))
  partitions=$(offline)
fi
if [[ $partitions == "$none" ]]; then
  echo "No partition is offline."
  exit 0
fi

# Exit 4 is doctor's way of saying that it found something.
regent doctor || (($? == 4))
echo "Starting the broker that holds the last complete copy loses nothing; prefer that." >&2
exit 4
