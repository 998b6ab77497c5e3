regent-topics(1) "Regent" "Regent manual"

# NAME

regent-topics - list, describe, create, grow, delete and bring back topics

# SYNOPSIS

*regent topics* *--list* | *--describe* [*--topic* _NAME_] [_OPTION_]...

*regent topics* *--create* | *--alter* | *--delete* | *--undelete* *--topic* _NAME_ [_OPTION_]...

# DESCRIPTION

Stands in for *kafka-topics.sh*. Output is sorted by topic and partition.

# ACTIONS

*--list*
	Print one name a line.

*--describe*
	Print each topic's configs, and each partition's leader, replicas and ISR.

*--create*
	Create a topic, spreading its replicas over brokers and racks.

*--alter*
	Add partitions. If several topics match, all are checked before any grows. This cannot be
	undone, so a topic that has held records needs *--yes*.

*--delete*
	Delete topics and their records. It shows what goes and who has not read it, and needs
	*--yes* unless the topics were never written to.

*--undelete*
	Bring back a deleted topic with its records, configs and committed offsets, by default
	within a day. If a new topic has the name, deleting that one needs *--yes*. Apache Kafka
	cannot do this.

# OPTIONS

*--topic* _NAME_
	A topic's name means that topic. Except with *--create* and *--undelete*, anything else is an
	RE2 expression for the whole name, or several with commas. Changing a topic that is matched only
	by a pattern needs *--yes*.

*--topic-id* _ID_
	Describe by id, in place of *--topic*. With *--undelete*, choose among deleted topics of one
	name.

*--deleted*
	With *--list*, the deleted topics that can be brought back, and until when.

*--partitions* _N_
	The number of partitions. With *--alter* it is the new total.

*--replication-factor* _N_
	Copies of each new partition; by default the cluster's *default.replication.factor*, or
	else 3 where there are that many brokers.

*--replica-assignment* _1:2,2:3_
	Place replicas by hand: colons between brokers, commas between partitions. With *--alter*,
	list the existing partitions too; they are skipped.

*--config* _KEY=VALUE_
	A topic key of *server.properties*(5) for the new topic. It may be repeated.

*--if-not-exists*, *--if-exists*
	Exit with 0 if the topic to create is there already, or if no topic matches.

*--exclude-internal*
	Leave out internal topics, such as *\_\_consumer_offsets*.

*--topics-with-overrides*
	Describe only the topics that have a config which is not the default.

*--partition-size-limit-per-response* _N_, *--delete-config* _KEY_
	Accepted for Kafka's sake, the second only by *kafka-topics.sh*. They have no effect.

# FILTERS

With these, *--describe* prints the partitions that match any of them, and exits with 0 even if
there are some. For an exit code, use *regent-doctor*(1).

*--unavailable-partitions*
	Those without a leader.

*--under-min-isr-partitions*
	Those that refuse acks=all writes.

*--at-min-isr-partitions*
	Those that would refuse them after one more failure.

*--under-replicated-partitions*
	Those with a replica that is out of sync.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--snapshot*, *--dry-run* and *--yes*, which
*regent*(1) describes.

# EXAMPLES

```
regent topics --create --topic clicks --partitions 6 --config retention.ms=3600000
regent topics --alter --topic clicks --partitions 8 --yes
regent topics --describe --under-replicated-partitions --unavailable-partitions
regent topics --delete --topic 'cl.*' --dry-run
```

# SEE ALSO

*regent*(1), *regent-configs*(1), *regent-reassign*(1)

_/usr/share/doc/regent/docs/commands.md_
