regent-unclean(1) "Regent" "Regent manual"

# NAME

regent-unclean - show or switch automatic unclean election

# SYNOPSIS

*regent unclean status* [*--topic* _T_]

*regent unclean on* *--topic* _T_ | *--all-topics* *--for* _DURATION_ | *--forever* *--yes*

*regent unclean off* [*--topic* _T_ | *--all-topics*]

# DESCRIPTION

While *unclean.leader.election.enable* is on, the controller gives a leaderless partition to a
replica that may lack acknowledged records, without being asked.

# COMMANDS

*status*
	Show each topic's setting, its source, and when it ends.

*on*
	Show what would be elected now, then switch it on.

*off*
	Switch it off; without *--topic*, everywhere, whatever the brokers' files say.

# OPTIONS

*--topic* _T_
	One topic.

*--all-topics*
	Every topic. With *on*, those whose own setting is off stay off.

*--for* _DURATION_
	Have the cluster switch it off after this long, across restarts. Apache Kafka can only
	through *regent-serve*(1) with *--allow-changes*.

*--forever*
	Leave it on.

# EXIT STATUS

*status* exits with 4 if a setting depends on a KRaft controller's file, which cannot be read.

# COMMON OPTIONS

All take *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout* and *--output*; *status* takes *--snapshot*, and the others
*--dry-run* and *--yes*. See *regent*(1).

# EXAMPLES

```
regent unclean on --topic orders --for 10m --yes
regent unclean status
regent unclean off
```

# SEE ALSO

*regent*(1), *regent-elect*(1)

_/usr/share/doc/regent/docs/elections.md_
