regent-quorum(1) "Regent" "Regent manual"

# NAME

regent-quorum - show or change the voters of the metadata quorum

# SYNOPSIS

*regent quorum status*

*regent quorum* *add* | *remove* *--broker* _N_

# DESCRIPTION

For Regent's brokers that keep the metadata themselves, under *controller.quorum.voters*. To replace
a dead voter, remove it and then add the new one. To replace a live one, add first.

On Apache Kafka under KRaft, *status* shows the controllers and the brokers that observe them. The
voters cannot be changed there.

# COMMANDS

*status*
	Show the leader, and each voter's state and lag. It exits with 4 if the quorum does not
	work.

*add*
	Make a running broker a voter, and wait until it has caught up.

*remove*
	Take a broker's vote away. It is refused if that would cost the majority or leave one voter.

# OPTIONS

*--broker* _N_
	The broker to add or remove.

# COMMON OPTIONS

All take *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout* and *--output*; *status* takes *--snapshot*, and the others
*--dry-run*. See *regent*(1).

# EXAMPLES

```
regent quorum status
regent quorum add --broker 4
regent quorum remove --broker 1
```

# SEE ALSO

*regent*(1), *regent-metadata*(1)

_/usr/share/doc/regent/docs/quorum.md_
