regent-delete-records(1) "Regent" "Regent manual"

# NAME

regent-delete-records - delete partitions' records before an offset

# SYNOPSIS

*regent delete-records* *--offset-json-file* _FILE_ *--yes*

# DESCRIPTION

Stands in for *kafka-delete-records.sh*. It shows how many records would go and which groups
have not read them, and then needs *--yes*. If an offset is past its log's end, or a partition
has no leader, nothing is deleted.

Classic, consumer, streams and share groups are counted; for a share group the count is an
upper bound. A group of another kind, or one whose offsets cannot be read, is named in a
warning.

# OPTIONS

*--offset-json-file* _FILE_
	The first offset to keep in each partition, or -1 to keep none. A dash reads stdin.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--dry-run* and *--yes*, which *regent*(1)
describes.

# EXAMPLES

```
echo '{"partitions": [{"topic": "orders", "partition": 0, "offset": 100}]}' > keep.json
regent delete-records --offset-json-file keep.json --dry-run
```

# SEE ALSO

*regent*(1), *regent-offsets*(1)

_/usr/share/doc/regent/docs/groups-and-offsets.md_, _/usr/share/doc/regent/docs/retention.md_
