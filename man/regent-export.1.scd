regent-export(1) "Regent" "Regent manual"

# NAME

regent-export - write a cluster's topics, users, ACLs and quotas as Strimzi's files

# SYNOPSIS

*regent export* *--dir* _DIR_ [*--strimzi-cluster* _NAME_]

# DESCRIPTION

Writes a KafkaTopic for each topic under _DIR/topics_, and a KafkaUser for each user under
_DIR/users_. The access that a KafkaUser cannot describe goes into _DIR/other-access.regent_. It
leaves out passwords, internal topics, timed settings and the throttles of moves. Applied to the
same cluster, the folder changes nothing.

It replaces or removes only files that it wrote for this cluster, and that nobody has edited since.
What the folder's other files describe is not written again.

# OPTIONS

*--dir* _DIR_
	The folder to write to. It is made if need be.

*--strimzi-cluster* _NAME_
	The value of the label strimzi.io/cluster; by default that of the folder's files, or my-cluster.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--snapshot* and *--dry-run*, which *regent*(1)
describes.

# EXIT STATUS

0 when the folder describes the cluster; 4 when part of the cluster could not be read, a file of
your own differs from it, or the folder holds another cluster's export.

# EXAMPLES

```
regent export --dir cluster/
```

# SEE ALSO

*regent*(1), *regent-diff*(1), *regent-apply*(1)

_/usr/share/doc/regent/docs/cluster-as-files.md_
