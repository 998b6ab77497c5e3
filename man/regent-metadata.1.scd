regent-metadata(1) "Regent" "Regent manual"

# NAME

regent-metadata - back up the metadata, or move a stopped cluster to another store

# SYNOPSIS

*regent metadata export* *--file* _FILE_ [*--config* _FILE_]... [*--quorum-dir* _DIR_]...

*regent metadata import* *--file* _FILE_ *--config* _FILE_... [*--outdated*]

# DESCRIPTION

For Regent's own brokers only. An export holds topics, placement, configs, jobs, history, ACLs, quotas
and SCRAM credentials, so keep it private. It holds no records. After importing one that is out of date, brokers move the partitions that it does not
assign to them into _regent-set-aside_; import lists those, and needs *--yes*.

# COMMANDS

*export*
	Write the metadata to a file: a running cluster's, or with *--config* or *--quorum-dir* a
	stopped one's.

*import*
	Fill an empty store, while every broker is stopped.

# OPTIONS

*--file* _FILE_
	The export.

*--config* _FILE_
	A broker's *server.properties*(5). It may be repeated. On import the first names the store,
	and the log directories of each are checked against the export.

*--quorum-dir* _DIR_
	Export from a stopped voter's _regent-quorum_ folder, or a copy. Repeat it to make a
	majority.

*--force*
	Export from a minority of the voters.

*--outdated*
	On import: the cluster has run since the export, though the disks here do not show it.

# COMMON OPTIONS

Both take *--context*, *--expect-cluster-id*, *--timeout* and *--output*; *export* takes
*--bootstrap-server*, *--admin-url* and *--command-config*, and *import* takes *--dry-run* and
*--yes*. See *regent*(1).

# EXAMPLES

```
regent metadata export --file backup.metadata
```

# SEE ALSO

*regent*(1), *regent-quorum*(1)

_/usr/share/doc/regent/docs/metadata-backups.md_
