#!/usr/bin/env bash
# sudo, apt, ssh and systemctl for run_deployment.py, by the name of the link to this file. A machine
# is the folder $MACHINE, under $MACHINES, and the network namespace that its link `net` leads to.
set -euo pipefail

restart() {
  local pid_file=$MACHINE/$1.pid pid
  if [[ -f $pid_file ]] && pid=$(<"$pid_file") && kill "$pid" 2>/dev/null; then
    # Nobody may be reaping it, so its command line is watched, which a zombie lacks.
    while grep -qs . "/proc/$pid/cmdline"; do sleep 0.1; done
  fi
  setsid "${@:2}" </dev/null >>"$MACHINE/$1.log" 2>&1 &
  echo $! >"$pid_file"
}

case "${0##*/} $*" in
  'sudo '*) exec "$@" ;;
  'apt install '*)
    mkdir -p "$MACHINE"/etc/{regent,zookeeper/conf}
    printf '%s\n' tickTime=2000 initLimit=10 syncLimit=5 clientPort=2181 \
      "dataDir=$MACHINE/etc/zookeeper/conf" >"$MACHINE/etc/zookeeper/conf/zoo.cfg"
    ;;
  'ssh '*)
    export MACHINE=${MACHINES:?}/${1%%.*}
    exec nsenter --net="$MACHINE/net" bash -ec "${*:2}"
    ;;
  'systemctl restart zookeeper')
    restart zookeeper java -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
      -cp /usr/share/java/zookeeper.jar org.apache.zookeeper.server.quorum.QuorumPeerMain \
      "$MACHINE/etc/zookeeper/conf/zoo.cfg"
    ;;
  'systemctl restart regent-broker' | 'systemctl enable --now regent-broker')
    # A loaded machine can stall a broker for longer than the default session timeout.
    restart broker regent-broker "$MACHINE/etc/regent/server.properties" \
      --override broker.session.timeout.ms=6000
    ;;
  *) echo "There is no stand-in for: ${0##*/} $*" >&2 && exit 1 ;;
esac
