regent-logs(1) "Regent" "Regent manual"

# NAME

regent-logs - read the brokers' recent log lines

# SYNOPSIS

*regent logs* [*--broker* _N_] [_OPTION_]...

# DESCRIPTION

Merges by time the lines that the brokers hold in memory, and names the brokers that do not answer.
Those lines are lost when a broker stops, so look for the cause of a crash in that machine's
journal. It does not work on Apache Kafka.

# OPTIONS

*--broker* _N_
	Ask only this broker.

*--topic* _T_, *--partition* _N_
	Keep the lines that name this topic, or one partition of it.

*--since* _DURATION_
	Go back no further than this.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout* and *--output*, which *regent*(1) describes.

# EXAMPLES

```
regent logs --broker 2 --since 10m
```

# SEE ALSO

*regent*(1), *regent-history*(1), *regent-broker*(8)

_/usr/share/doc/regent/docs/elections.md_
