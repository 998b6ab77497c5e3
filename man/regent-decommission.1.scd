regent-decommission(1) "Regent" "Regent manual"

# NAME

regent-decommission - move a broker's replicas off, then stop and unregister it

# SYNOPSIS

*regent decommission* *--broker* _N_ [*--to* _IDS_] [*--throttle* _RATE_|*auto*] [*--wait*]

# DESCRIPTION

Cordons the broker, so that it gets no new replicas, then copies each of its replicas once, and
moves nothing else. The broker may be dead. The command is refused, with exit code 4, if a partition
has no leader to copy from, if a replica has nowhere to go, or if the broker is a voter of Regent's
metadata quorum. On Apache Kafka a running broker is only emptied: stop it, and run the command
again.

# OPTIONS

*--broker* _N_
	The broker to remove.

*--to* _IDS_
	The brokers that take its replicas; by default any that is live, and not drained or cordoned.

*--throttle* _RATE_|*auto*
	Limit the copying for each broker. Run the command again to change it. *auto* is as in
	*regent-reassign*(1), and implies *--wait*.

*--wait*
	Wait until the broker is unregistered. Without it, run the command again after the moves.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--snapshot*, *--dry-run* and *--yes*, which
*regent*(1) describes.

# EXAMPLES

```
regent decommission --broker 3 --dry-run
regent decommission --broker 3 --to 4 --throttle 50MB --wait
```

# SEE ALSO

*regent*(1), *regent-reassign*(1), *regent-quorum*(1)

_/usr/share/doc/regent/docs/maintenance.md_
