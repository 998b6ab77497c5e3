regent-drain(1) "Regent" "Regent manual"

# NAME

regent-drain - move leadership off a broker and keep it off

# SYNOPSIS

*regent drain* *--broker* _N_

# DESCRIPTION

A drained broker keeps its replicas in sync, and leads only the partitions that no other replica
can. It stays drained across restarts and preferred elections. Apache Kafka cannot drain.

# OPTIONS

*--broker* _N_
	The broker to drain.

# COMMON OPTIONS

It takes *--bootstrap-server*, *--admin-url*, *--command-config*, *--expect-cluster-id*,
*--timeout*, *--output* and *--dry-run*, which *regent*(1) describes.

# EXAMPLES

```
regent drain --broker 2
```

# SEE ALSO

*regent*(1), *regent-undrain*(1), *regent-shutdown*(1)

_/usr/share/doc/regent/docs/maintenance.md_
