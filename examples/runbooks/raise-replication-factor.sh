#!/usr/bin/env bash
# Raises a topic's replication factor, and only then its min ISR.
#
#   raise-replication-factor.sh [TOPIC [FACTOR [MIN_ISR]]]     default: __consumer_offsets 3 2
set -euo pipefail
topic=${1:-__consumer_offsets} factor=${2:-3} throttle=${THROTTLE:-50000000}
min_isr=${3:-$((factor > 1 ? factor - 1 : 1))}

brokers=$(regent snapshot | jq -r '[.brokers[] | select(.state != "down").id] | join(",")')
plan=$(regent reassign --generate --topic "$topic" --replication-factor "$factor" \
  --broker-list "$brokers" --throttle "$throttle" --output json | jq -c .proposed)
regent reassign --execute --reassignment-json-file - --throttle "$throttle" --wait <<<"$plan"

# Refused, with exit 4, if any partition has too few replicas in sync for it.
regent configs --alter --topic "$topic" --add-config "min.insync.replicas=$min_isr"
