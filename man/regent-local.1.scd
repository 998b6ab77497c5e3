regent-local(1) "Regent" "Regent manual"

# NAME

regent-local - run a cluster on this machine, or rehearse on a copy of another

# SYNOPSIS

*regent local* *up* | *status* | *down* *--dir* _DIR_ [_OPTION_]...

*regent local* *start* | *stop* | *restart* | *kill* *--dir* _DIR_ *--broker* _N_

*regent local run* *--dir* _DIR_ *--* _COMMAND_ [_ARGUMENT_]...

# DESCRIPTION

Runs Regent's brokers as your own processes, on 127.0.0.1 only, with all their files in one folder.
Every command is safe to repeat.

# COMMANDS

*up*
	Create the cluster, or start what is down in it. Returns once it takes writes. After a full
	stop it also restores the preferred leaders.

*status*
	List the brokers, their processes and their addresses, without contacting them.

*down*
	Stop everything, and keep the data.

*start*
	Start a broker, and wait until it is registered. A new id adds one on the next port.

*stop*, *kill*
	Send SIGTERM or SIGKILL, and wait for the process to end. Neither checks that this is safe.

*restart*
	Stop a broker if it is running, then start it.

*run*
	Run a command in a network namespace where only this cluster answers, with the tools pointed
	at it, and exit as the command does. Where the kernel does not allow that, exit with 6.

# OPTIONS

*--dir* _DIR_
	The cluster's folder.

*--broker* _N_
	The broker to act on.

*--unconfined*
	With *run*, let the command reach the whole network.

*--set* _KEY=VALUE_
	A line for *server.properties*(5): every broker's with *up*, and one broker's with *start*
	and *restart*. It may be repeated.

*--rack* _RACK_
	With *start* and *restart*, the broker's rack.

# OPTIONS OF UP

*--brokers* _N_
	How many; by default 3, and at most 500. With three or more, topics default to three
	replicas and min ISR 2.

*--base-port* _PORT_
	The first of the consecutive Kafka ports; by default 9092. The other ports are picked free.

*--metadata* _embedded|zookeeper|quorum_
	The metadata store; by default embedded. A private ZooKeeper needs Debian's
	libzookeeper-java and default-jre-headless. A quorum's voters are brokers 1 to 3.

*--racks* _A,B,C_
	Racks, dealt to a new cluster's brokers in turn.

*--from-snapshot* _FILE_
	Copy the brokers, topics, configs and placement of a snapshot, with empty logs.

# KAFKA'S SCRIPTS

*kafka-server-start.sh* [*-daemon*] _FILE_ [*--override* _KEY=VALUE_]...
	Run *regent-broker*(8). As a daemon it logs to _kafkaServer.out_ in *LOG_DIR*, by default
	_./logs_.

*kafka-server-stop.sh* [*--node-id*=_N_] [*--process-role*=_ROLE_]
	Send *SIGNAL*, by default TERM, to this user's Regent brokers. If *REGENT_STOP_UNDER* is
	set, only to those whose log folders lie under it.

# COMMON OPTIONS

All but *run* take *--output*, all but *up* take *--context* and *--expect-cluster-id*, and all but
*status* and *run* take *--timeout*, by default 60s. See *regent*(1).

# EXAMPLES

```
regent snapshot > prod.json
regent local up --dir ./rehearsal --base-port 19092 --from-snapshot prod.json
regent local run --dir ./rehearsal -- regent whatif --lose-brokers 1
regent local down --dir ./rehearsal
```

# SEE ALSO

*regent*(1), *regent-snapshot*(1)

_/usr/share/doc/regent/docs/local-clusters.md_
