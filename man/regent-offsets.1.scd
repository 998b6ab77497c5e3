regent-offsets(1) "Regent" "Regent manual"

# NAME

regent-offsets - show partitions' first or last offsets, or those at a time

# SYNOPSIS

*regent offsets* [*--topic* _NAME_] [*--time* _WHEN_] [_OPTION_]...

# DESCRIPTION

Stands in for *kafka-get-offsets.sh*, and prints lines of TOPIC:PARTITION:OFFSET. Partitions
that it cannot read are named on stderr, and it exits with 4.

# OPTIONS

*--topic* _NAME_
	A name, a list or a regular expression; by default every topic.

*--partitions* _0,1_
	Only these partitions of each.

*--topic-partitions* _a:1,b:0-3,c_
	Topics and partitions together. A range leaves out its upper bound, and either bound may be
	omitted.

*--exclude-internal-topics*
	Leave out internal topics, such as *\_\_consumer_offsets*.

*--time* _WHEN_
	One of latest (the default), earliest and max-timestamp; or a time such as
	2025-01-31T09:14:02Z, or milliseconds since 1970, for the first record from then on.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout* and *--output*, which *regent*(1) describes.

# EXAMPLES

```
regent offsets --topic orders --time earliest
regent offsets --topic-partitions orders:0-3 --time 2025-01-31T09:00:00+01:00
```

# SEE ALSO

*regent*(1), *regent-groups*(1)

_/usr/share/doc/regent/docs/groups-and-offsets.md_
