regent-drain(1) "Regent" "Regent manual"

# NAME

regent-drain - move leadership off a broker and keep it off

# SYNOPSIS

*regent drain* *--broker* _N_ [*--state* _FILE_]

# DESCRIPTION

A drained broker keeps its replicas in sync, and leads only the partitions that no other replica
can. It stays drained across restarts and preferred elections.

On Apache Kafka the broker is put last in its replica lists, and others are elected. That copies
nothing. The exit code is 3 if a partition cannot be handed over yet. Run the command again then, and
after creating topics, which Kafka may give to the drained broker.

# OPTIONS

*--broker* _N_
	The broker to drain.

*--state* _FILE_
	On Apache Kafka, where the old order is kept; by default _regent/drain-CLUSTER.json_ under
	$XDG_STATE_HOME or _~/.local/state_.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output* and *--dry-run*, which *regent*(1) describes.

# EXAMPLES

```
regent drain --broker 2
```

# SEE ALSO

*regent*(1), *regent-undrain*(1), *regent-shutdown*(1)

_/usr/share/doc/regent/docs/maintenance.md_
