regent-diff(1) "Regent" "Regent manual"

# NAME

regent-diff - show how a cluster differs from its files, and what each change costs

# SYNOPSIS

*regent diff* *--file* _PATH_ [*--prune* _PATTERN_]...

# DESCRIPTION

Compares Strimzi's KafkaTopic and KafkaUser files, and topicctl's, with the cluster. It makes the
checks of *regent-apply*(1), but for the client's rights, and changes nothing. Each line starts with
a sign: + is added, ~ changed, - removed, ? is not in the files but stays, and ! cannot be done.
Below a change is its price: bytes to copy, records lost and who has not read them, keys that change
partition, and access taken away.

Topics and users that the files do not mention count as a difference only if *--prune* names them.

# OPTIONS

*--file* _PATH_
	A file, a folder, or - for stdin. It may be repeated.

*--prune* _PATTERN_, *--passwords* _PATH_, *--reset-password* _PATTERN_
	Show what *regent-apply*(1) would do with these.

*--own-principal* _PRINCIPAL_, *--additional*
	Likewise.

*--throttle* _RATE_
	Estimate how long the moves take at this rate.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output* and *--snapshot*, which *regent*(1) describes. A
snapshot has topics, but no access.

# EXIT STATUS

0 when the cluster matches the files; 2 when a file is wrong; 3 when only moves that are under way
remain; 4 when there is a difference, or something could not be compared.

# EXAMPLES

```
regent diff --file cluster/
regent diff --file cluster/ --prune '.*' --output json
kustomize build overlays/prod | regent diff --file -
```

# SEE ALSO

*regent*(1), *regent-apply*(1), *regent-export*(1)

_/usr/share/doc/regent/docs/cluster-as-files.md_
