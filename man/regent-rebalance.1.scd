regent-rebalance(1) "Regent" "Regent manual"

# NAME

regent-rebalance - even out the brokers' disks and traffic, copying little

# SYNOPSIS

*regent rebalance* [*--band* _PERCENT_] [*--max-bytes* _SIZE_] [*--throttle* _RATE_] [*--yes*] [*--wait*]

# DESCRIPTION

Measures every topic, plans by load over all live brokers, and shows the cost. With *--yes* it
saves a rollback plan, changes leaders, makes the copies, and elects the preferred leaders. If it is
interrupted, run it again: it finishes the moves that had begun, and removes their throttles.

It is refused while a broker with replicas is down, a partition has no leader, a log directory has
failed or, on Apache Kafka, a broker is drained.

# OPTIONS

*--band* _PERCENT_
	How far from its share a broker may be; 9% by default.

*--max-bytes* _SIZE_
	Copy at most this much in this run.

*--window* _DURATION_
	The span over which traffic is measured; 15m by default.

*--throttle* _RATE_|*auto*
	Limit the copying into each broker, and out of it; -1 lifts the limit. The default, *auto*,
	stays above the moving partitions' write rate, rises while the cluster is healthy, halves when
	another partition's ISR shrinks, and pauses while one is below min ISR.

*--max-concurrent* _N_
	The most copies into a broker at a time; 5 by default.

*--save-rollback* _FILE_
	Where to write the rollback plan; by default _regent/rebalance-rollback-CLUSTER.json_ under
	$XDG_STATE_HOME or _~/.local/state_.

*--state* _FILE_
	Where an unfinished run is noted; by default _regent/rebalance-CLUSTER.json_ in the same place.

*--wait*
	Wait for other moves to end and lagging replicas to catch up, for 10 minutes or *--timeout*,
	where the command would refuse. The command always stays until its own moves end, except on
	Regent with a fixed throttle and without *--wait*.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--snapshot*, *--dry-run* and *--yes*, which
*regent*(1) describes.

# EXIT STATUS

0 when it has planned, finished or found nothing to do; 3 when a wait timed out; 4 when it was
refused, or someone cancelled one of its moves.

# EXAMPLES

```
regent rebalance
regent rebalance --yes --wait
regent rebalance --band 5% --max-bytes 200GiB --throttle 50MiB --yes
```

# SEE ALSO

*regent*(1), *regent-reassign*(1), *regent-doctor*(1)

_/usr/share/doc/regent/docs/balancing.md_
