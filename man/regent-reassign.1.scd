regent-reassign(1) "Regent" "Regent manual"

# NAME

regent-reassign - plan the fewest replica moves, and run them as a job

# SYNOPSIS

*regent reassign* *--generate* _TOPICS_ *--broker-list* _IDS_ [_OPTION_]...

*regent reassign* *--generate* *--balance* disks [_OPTION_]...

*regent reassign* *--execute* | *--verify* | *--cancel* _PLAN_ [_OPTION_]...

*regent reassign* *--list* | *--rollback* _JOB_ [_OPTION_]...

# DESCRIPTION

Stands in for *kafka-reassign-partitions.sh*. On Regent a plan runs as a job of the controller,
which paces it, ends its throttle and elects the preferred leaders. On Apache Kafka, *--execute*
with *--wait* does that work for as long as it runs, and *regent-serve*(1) with *--allow-changes*
runs it as a job.

A plan's log_dirs may name a log directory for each replica. The brokers make those moves by
themselves, outside any job, so only the rollback plan's file undoes them.

# ACTIONS

*--generate*
	Print the present and a proposed plan on stdout, and the cost on stderr. A terminal gets the first
	changes in place of the plans. Nothing changes, unless *--execute* and *--wait* are given too:
	then the plan is run at once.

*--execute*
	Check a whole plan, and start it. Given a plan that is running, set its limits anew.

*--verify*
	Compare the cluster with a plan.

*--list*
	Show every move under way.

*--cancel*
	Give unfinished moves their old replicas back.

*--rollback* _JOB_
	Undo a job, whether it is running or is one of the last 20 to end. On Apache Kafka without
	*regent serve*, execute the file of *--save-rollback* instead.

# PLANNING

*--topic* _TOPIC_, *--all-topics*, *--topics-to-move-json-file* _FILE_
	The _TOPICS_: named ones (repeat the flag), all with the internal ones, or those in a file.

*--broker-list* _IDS_
	The live brokers that are to hold the replicas.

*--balance* _replicas|load|bytes|leaders|disks|none_
	Even out counts; or disk, traffic and counts together, copying little; or sizes; or only the
	preferred leaders; or each broker's own log directories; or move only what must move. The
	default is replicas, or none with *--replication-factor*. For disks, the topics and brokers may
	be left out, to mean all.

*--empty-log-dir* _PATH_
	With *--balance* disks, move every replica out of this directory, and nothing else. Repeatable.

*--band* _PERCENT_
	How far from its share a broker or directory may be left. The default is 9% for load and disks,
	and 2% for bytes.

*--window* _DURATION_
	With *--balance load*, the span over which rates are measured. The default is 15m.

*--max-bytes* _SIZE_
	Copy at most this much. A plan by load or disks does the best that allows; any other is refused
	if it needs more.

*--replication-factor* _N_
	Give every partition this many replicas.

*--allow-decrease*
	Let that be fewer than it has.

*--disable-rack-aware*
	Do not spread replicas over racks.

*--save-plan* _FILE_
	Write the proposed plan there.

# RUNNING

*--reassignment-json-file* _FILE_, *--job* _JOB_
	The _PLAN_: a file, where a dash reads stdin, or that of a job.

*--all*
	With *--cancel*, every move.

*--throttle* _RATE_|*auto*
	Limit the copying into each broker, and out of it; -1 lifts the limit. With *--generate* it
	gives an estimate of the time. *auto* stays above the moving partitions' write rate, rises while
	the cluster is healthy, halves when another partition's ISR shrinks, and pauses while one is
	below min ISR. It implies *--wait*.

*--max-concurrent* _N_
	Copy at most this many replicas into a broker at once; by default 5.

*--additional*
	Start although other moves are running, and take over those that the plan names.

*--save-rollback* _FILE_
	Before anything moves, write the plan that undoes this one.

*--disallow-replication-factor-change*
	Refuse a plan that changes a partition's number of replicas.

*--wait*
	Show progress until the moves end or *--timeout* passes.

*--preserve-throttles*
	Keep *--verify* and *--cancel* from removing throttles.

*--bootstrap-controller* _HOST:PORT_
	Taken as *--bootstrap-server*.

*--replica-alter-log-dirs-throttle* _RATE_
	Limit each broker's copying between its log directories; -1 lifts the limit. *--wait*,
	*--verify* and *--cancel* remove it afterwards. With *--generate* it gives an estimate.

# EXIT STATUS

With *--verify*, *--list* or *--wait*: 0 when the moves are done, 3 while they are running or
blocked, and 4 when a partition or a replica is not where the plan says.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--snapshot*, *--dry-run* and *--yes*, which
*regent*(1) describes.

# EXAMPLES

```
regent reassign --generate --all-topics --broker-list 1,2,3,4 --save-plan plan.json
regent reassign --execute --reassignment-json-file plan.json --throttle 50MiB --wait
regent reassign --rollback 1 --wait
```

# SEE ALSO

*regent*(1), *regent-decommission*(1)

_/usr/share/doc/regent/docs/reassignment.md_, _/usr/share/doc/regent/docs/input-files.md_
