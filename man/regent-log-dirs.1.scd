regent-log-dirs(1) "Regent" "Regent manual"

# NAME

regent-log-dirs - show the size of every replica, by broker and directory

# SYNOPSIS

*regent log-dirs* [*--broker-list* _IDS_] [*--topic-list* _NAME_,...]

# DESCRIPTION

Stands in for *kafka-log-dirs.sh*, and prints its report. Stderr adds each directory's total and
free space; on a terminal, *regent log-dirs* prints only those. If a broker that holds replicas is
down, it is named, and the command exits with 4.

# OPTIONS

*--describe*
	The only action, which Kafka's script requires.

*--broker-list* _IDS_
	Ask only these brokers.

*--topic-list* _NAME,NAME_
	Report only these topics.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout* and *--output*, which *regent*(1) describes.

# EXAMPLES

```
regent log-dirs --broker-list 1,2 --topic-list orders
```

# SEE ALSO

*regent*(1), *regent-reassign*(1)

_/usr/share/doc/regent/docs/groups-and-offsets.md_
