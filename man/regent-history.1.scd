regent-history(1) "Regent" "Regent manual"

# NAME

regent-history - list changes to the cluster, with their reasons

# SYNOPSIS

*regent history* [*--topic* _T_ [*--partition* _N_]] [_OPTION_]...

# DESCRIPTION

Lists changes oldest first, each with why it was made and who asked for it. About the latest
20,000 are kept, in the metadata store.

Apache Kafka keeps no history, but *regent serve* keeps the latest 50,000 events for it: give its
address with *--admin-url*. A change then happened at most WITHIN before it was SEEN, and a reason
that was deduced is marked _inferred_. A _gap_ is a time when the server was not watching or no
broker answered. Gaps are listed whatever the filter.

# OPTIONS

*--topic* _T_, *--partition* _N_
	Keep the events of this topic, or of one partition of it.

*--broker* _N_
	Keep what happened to this broker or because of it, and where it gained or lost a role.

*--since* _DURATION_
	Go back no further than this.

*--kind* _KIND_
	Keep one of leader, isr, replicas, broker, controller, config, topic, job,
	records_set_aside, access (ACLs, users and quotas), request (a change asked of
	*regent serve*) and gap.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout* and *--output*, which *regent*(1) describes.

# EXAMPLES

```
regent history --since 1h
regent history --topic orders --partition 0 --kind leader
```

# SEE ALSO

*regent*(1), *regent-logs*(1), *regent-doctor*(1)

_/usr/share/doc/regent/docs/elections.md_
