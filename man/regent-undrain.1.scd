regent-undrain(1) "Regent" "Regent manual"

# NAME

regent-undrain - let a drained broker lead again

# SYNOPSIS

*regent undrain* *--broker* _N_ [*--state* _FILE_]

# DESCRIPTION

Ends a drain. The broker at once leads the partitions whose preferred leader it is, if it is in
sync.

On Apache Kafka the replica lists get their old order back, except those that were reassigned since.
Without the drain's state file, the broker is given an even share of leaderships instead. The exit
code is 3 if it is not yet in sync everywhere.

# OPTIONS

*--broker* _N_
	The drained broker.

*--state* _FILE_
	On Apache Kafka, where the old order is kept; by default _regent/drain-CLUSTER.json_ under
	$XDG_STATE_HOME or _~/.local/state_.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output* and *--dry-run*, which *regent*(1) describes.

# EXAMPLES

```
regent undrain --broker 2
```

# SEE ALSO

*regent*(1), *regent-drain*(1)

_/usr/share/doc/regent/docs/maintenance.md_
