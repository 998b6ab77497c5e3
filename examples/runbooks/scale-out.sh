#!/usr/bin/env bash
# Spreads every topic, internal ones too, over the cluster once new brokers have been started.
# It copies as few replicas as will even them out, at THROTTLE bytes a second.
#
#   scale-out.sh NEW_BROKERS        as in: scale-out.sh 4,5
set -euo pipefail
(($# == 1)) || { echo "usage: $0 NEW_BROKERS" >&2; exit 2; }
throttle=${THROTTLE:-50000000}

# Naming the new brokers makes the plan fail if one of them has not come up.
brokers=$(regent snapshot | jq -r --argjson new "[$1]" '[.brokers[].id] + $new | unique | join(",")')

# A partition that is moving counts as being at its target, so a second run makes the same plan,
# and executing that reattaches to the running job.
plan=$(regent reassign --generate --all-topics --broker-list "$brokers" --throttle "$throttle" \
  --output json | jq -c .proposed)
regent reassign --execute --reassignment-json-file - --throttle "$throttle" --wait <<<"$plan"
