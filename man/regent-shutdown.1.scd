regent-shutdown(1) "Regent" "Regent manual"

# NAME

regent-shutdown - stop a broker, if the cluster can spare it

# SYNOPSIS

*regent shutdown* *--broker* _N_ [*--force*]

# DESCRIPTION

Checks that no partition would go offline or refuse acks=all writes, has the broker hand over
its leaderships, and returns when it has exited. The packaged systemd unit leaves it down. On
Apache Kafka only the check is possible, with *--dry-run*.

# OPTIONS

*--broker* _N_
	The broker to stop.

*--force*
	Stop it whatever the check finds.

# EXIT STATUS

4 if the check fails or cannot tell.
3 if replicas were still catching up after *--timeout*, by default 5m.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--snapshot* and *--dry-run*, which *regent*(1)
describes.

# EXAMPLES

```
regent shutdown --broker 2 --dry-run
regent shutdown --broker 2 --timeout 10m
```

# SEE ALSO

*regent*(1), *regent-roll*(1), *regent-whatif*(1), *regent-broker*(8)

_/usr/share/doc/regent/docs/maintenance.md_
