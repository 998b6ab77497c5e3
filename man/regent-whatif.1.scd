regent-whatif(1) "Regent" "Regent manual"

# NAME

regent-whatif - say what losing some brokers or a rack would do

# SYNOPSIS

*regent whatif* *--lose-brokers* _IDS_ | *--lose-rack* _R_

# DESCRIPTION

Applies the cluster's election rules as if the brokers failed together now. It lists the partitions
that would go offline or refuse acks=all writes, with what would prevent that, and the leaderships
that would move. Then it measures traffic for a second, and shows what each survivor would carry. It
changes nothing.

# OPTIONS

*--lose-brokers* _IDS_
	The brokers that fail.

*--lose-rack* _R_
	The rack whose brokers all fail.

# EXIT STATUS

0 if the cluster can spare them, and 4 if not, or if that cannot be told.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output* and *--snapshot*, which *regent*(1) describes.

# EXAMPLES

```
regent whatif --lose-brokers 1
regent whatif --lose-rack east --output json
```

# SEE ALSO

*regent*(1), *regent-shutdown*(1), *regent-doctor*(1)

_/usr/share/doc/regent/docs/elections.md_
