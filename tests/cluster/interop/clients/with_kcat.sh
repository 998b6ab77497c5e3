#!/bin/sh
# The test application on kcat. test_clients.py describes its actions.
# -E carries on when a broker is down, and -Z takes an empty value for null.
case $1 in
produce)
  exec kcat -P -E -Z -b "$2" -t "$3" -z "$4" -K : -H origin=test -H nothing \
    -X enable.idempotence=true
  ;;
consume)
  exec kcat -E -Z -q -u -b "$2" -f '%p %o %k %s %h\n' -X auto.offset.reset=earliest \
    -X auto.commit.interval.ms=200 -G "$3" "$3"
  ;;
transact) exec kcat -P -b "$2" -t unused -X transactional.id=t ;;
esac
exit 2
