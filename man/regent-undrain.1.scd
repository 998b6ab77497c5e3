regent-undrain(1) "Regent" "Regent manual"

# NAME

regent-undrain - let a drained broker lead again

# SYNOPSIS

*regent undrain* *--broker* _N_

# DESCRIPTION

Ends a drain. The broker at once leads the partitions whose preferred leader it is, if it is in
sync. Apache Kafka cannot drain.

# OPTIONS

*--broker* _N_
	The drained broker.

# COMMON OPTIONS

It takes *--bootstrap-server*, *--admin-url*, *--command-config*, *--expect-cluster-id*,
*--timeout*, *--output* and *--dry-run*, which *regent*(1) describes.

# EXAMPLES

```
regent undrain --broker 2
```

# SEE ALSO

*regent*(1), *regent-drain*(1)

_/usr/share/doc/regent/docs/maintenance.md_
