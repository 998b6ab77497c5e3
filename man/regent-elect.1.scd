regent-elect(1) "Regent" "Regent manual"

# NAME

regent-elect - elect preferred leaders, or a leader for partitions that have none

# SYNOPSIS

*regent elect* [*--election-type* preferred|unclean] _PARTITIONS_ [_OPTION_]...

# DESCRIPTION

Stands in for *kafka-leader-election.sh* and *kafka-preferred-replica-election.sh*.

A preferred election gives a partition to its first replica, if that is in sync, and loses
nothing. An unclean one gives a leaderless partition to a replica that may lack records. It
shows the loss first, and needs *--yes*.

# PARTITIONS

*--topic* _T_, *--partition* _N_
	A topic, or one partition of it.

*--partitions* _T-N,..._
	A list, as in orders-0,pay-3. It may be repeated.

*--path-to-json-file* _FILE_
	Those in an election file or a plan. A dash reads stdin.

*--all-topic-partitions*
	Every partition that needs the election.

# OPTIONS

*--election-type* _preferred|unclean_
	The default is preferred.

*--broker* _N_
	In an unclean election, choose this replica over the most complete one. Not on Apache Kafka,
	which elects the first replica that is up.

*--reset-empty*
	Start one partition again at offset 0, when every copy is gone for good. It is refused while a
	replica is up, and on Apache Kafka.

*--wait*
	Keep trying while preferred replicas catch up, or wait until new leaders answer. After
	*--timeout*, by default 60s, it exits with 3.

*--admin.config* _FILE_
	Taken as *--command-config*.

*--zookeeper* _CONNECT_
	A flag of *kafka-preferred-replica-election.sh*. It is refused.

# EXIT STATUS

1 if a partition cannot be elected; the others still are. 2 if one is unknown, and 4 for an
unclean election without *--yes*.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--dry-run* and *--yes*, which *regent*(1)
describes.

# EXAMPLES

```
regent elect --all-topic-partitions --wait
regent elect --election-type unclean --topic orders --partition 0 --dry-run
```

# SEE ALSO

*regent*(1), *regent-unclean*(1), *regent-dump-log*(1)

_/usr/share/doc/regent/docs/elections.md_
