regent-top(1) "Regent" "Regent manual"

# NAME

regent-top - show what is big, hot, unused or lagging

# SYNOPSIS

*regent top* *topics* | *brokers* | *partitions* | *groups* [*--sort* _KEY_] [*--limit* _N_] [*--watch* [_DURATION_]] [*--window* _DURATION_] [*--topic* _T_]

# DESCRIPTION

It measures for three to eight seconds, through the Kafka protocol, with nothing installed on the
brokers. Bytes out are what groups commit, so a reader that never commits is not seen. Processor
time, network capacity and the traffic of single clients cannot be measured.

A *?* is unknown. A figure after *>* leaves out partitions that could not be measured.

# COMMANDS

*topics*, *partitions*
	The size of one copy, bytes in from producers and out to groups, the last write, the groups
	that have offsets there, and how long the oldest record that one of them has not read has
	waited.

*brokers*
	Replicas, leaders, disk and traffic. IN and OUT include replication, and PRODUCED does not.

*groups*
	State, members, what it reads, its lag in records and in time, and whether its offsets rise.

# OPTIONS

*--sort* _KEY_
	What comes first: the most bytes *in* (the default) or *out*, the greatest *size*, the
	longest *lag* in time (the default for groups), the longest *idle*, or by *name*. Brokers
	also sort by *replicas* and *leaders*.

*--limit* _N_
	Show this many, or all for 0. The default is 20, and all in JSON.

*--watch* [_DURATION_]
	Measure again this often, by default every 5s, until interrupted. In JSON, each measurement
	is a document.

*--window* _DURATION_
	The span over which rates are measured. The default is 15m.

*--topic* _T_
	Look only at this topic. Not for *brokers*.

# COMMON OPTIONS

All take *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*, *--expect-cluster-id*,
*--timeout*, *--output* and *--snapshot*, which *regent*(1) describes.

# EXAMPLES

```
regent top topics --sort size
regent top topics --sort idle --limit 0
regent top partitions --topic orders --window 1m
regent top groups --watch
```

# SEE ALSO

*regent*(1), *regent-snapshot*(1), *regent-groups*(1), *regent-doctor*(1)

_/usr/share/doc/regent/docs/balancing.md_
