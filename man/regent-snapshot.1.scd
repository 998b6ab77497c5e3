regent-snapshot(1) "Regent" "Regent manual"

# NAME

regent-snapshot - print the cluster as one JSON document

# SYNOPSIS

*regent snapshot* [*--topic* _NAME_] [*--job* _ID_] [*--window* _DURATION_ | *--quick*]

# DESCRIPTION

The document has the brokers, topics, partitions, configs and jobs, and what each broker
reported of its logs and disks. It also has each partition's rates and each group's lag, which take
one to eight seconds to measure. It holds no records and no secrets. Commands that only read or
plan take it as *--snapshot*, and *regent-local*(1) starts a copy of the cluster from it.

# OPTIONS

*--topic* _NAME_
	Leave out every other topic.

*--job* _ID_
	Add the moves of this reassignment, which has ended. Those of running jobs are always there.

*--window* _DURATION_
	The span over which rates are measured. The default is 15m. With this flag the cluster is
	watched for at least 3 s rather than 1 s, which finds more producers whose clocks are wrong.

*--quick*
	Leave out rates, groups and the signs of trouble to come, and do not wait.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output* and *--snapshot*, which *regent*(1) describes.

# EXAMPLES

```
regent snapshot > cluster.json
regent whatif --lose-brokers 1 --snapshot cluster.json
regent snapshot | jq '.partitions[] | select(.leader == -1)'
```

# SEE ALSO

*regent*(1), *regent-local*(1)

_/usr/share/doc/regent/docs/commands.md_
