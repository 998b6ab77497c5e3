#!/usr/bin/env bash
# Replaces a dead broker, copying only its replicas, at THROTTLE bytes a second.
#
#   replace-dead-broker.sh DEAD NEW   onto running brokers, such as 4 or 4,5; DEAD is forgotten
#   replace-dead-broker.sh DEAD       onto an empty machine that you then start under the old id
set -euo pipefail
(($# == 1 || $# == 2)) || { echo "usage: $0 DEAD [NEW]" >&2; exit 2; }
dead=$1 new=${2:-} throttle=${THROTTLE:-50000000}

if [[ -n $new ]]; then
  state=$(regent snapshot | jq -r --argjson id "$dead" '.brokers[] | select(.id == $id) | .state')
  if [[ -n $state && $state != down ]]; then
    echo "Broker $dead is $state, not dead. To remove it anyway, use regent decommission." >&2
    exit 4
  fi
  exec regent decommission --broker "$dead" --to "$new" --throttle "$throttle" --wait
fi

refilled() {
  regent snapshot | jq -e --argjson id "$dead" '
    (.stale | not) and any(.brokers[]; .id == $id and .state != "down")
    and all(.partitions[] | select(any(.replicas[]; . == $id)); any(.isr[]; . == $id))' >/dev/null
}

# Refuses if the broker has a partition's only copy, which an empty machine cannot bring back.
offline=$(regent snapshot | jq -r --argjson id "$dead" '
  [.partitions[] | select(.leader == -1 and any(.replicas[]; . == $id))
   | "\(.topic)-\(.partition)"] | join(", ")')
if [[ -n $offline ]]; then
  echo "Nothing can refill $offline: run recover-offline-partitions.sh first." >&2
  exit 4
fi

regent configs --alter --broker "$dead" --add-config "regent.refill.throttled.rate=$throttle"
echo "Start the new machine as broker $dead now. Waiting for it to refill..."
until refilled; do sleep 1; done
regent configs --alter --broker "$dead" --delete-config regent.refill.throttled.rate
regent elect --election-type preferred --all-topic-partitions --wait
