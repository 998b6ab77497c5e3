regent-groups(1) "Regent" "Regent manual"

# NAME

regent-groups - list and describe consumer groups, reset their offsets, and delete them

# SYNOPSIS

*regent groups* *--list* [*--state* [_STATE_,...]] [*--type* [_TYPE_,...]]

*regent groups* *--describe* | *--delete* | *--delete-offsets* _GROUPS_ [_OPTION_]...

*regent groups* *--reset-offsets* _GROUPS_ _TOPICS_ _DESTINATION_ [*--execute*]

# DESCRIPTION

Stands in for *kafka-consumer-groups.sh*. If any group that it is to change has members, it changes
no group. What it cannot read is named on stderr. In both cases it exits with 4.

It manages classic, consumer, streams and share groups. A share group's offsets are its start
offsets. A group of any other kind is listed, but not described or changed. Under the name
*kafka-consumer-groups.sh* it lists and describes only classic and consumer groups, and does
not change a share group's offsets.

# ACTIONS

*--list*
	Print the groups' names.

*--describe*
	Print committed offsets and lag. A terminal, and *--verbose*, also get the lag in time.

*--reset-offsets*
	Show how many records a group would skip or read again. Only *--execute* makes the change.

*--delete*
	Delete groups and their offsets. Like *--delete-offsets*, it needs *--yes* if there are offsets,
	and prints the command that restores them.

*--delete-offsets*
	Delete one group's offsets in topics that it no longer reads. A share group must have no
	members, and loses them only for whole topics.

# OPTIONS

*--group* _NAME_, *--all-groups*
	The _GROUPS_: named ones (repeat the flag), or all.

*--topic* _NAME[:0,1]_, *--all-topics*
	The _TOPICS_: named ones or some of their partitions (repeat the flag), or all in which the
	group has committed.

*--offsets*, *--members*
	What *--describe* shows; by default offsets.

*--state* _[STATE,...]_
	With *--describe*, show state and coordinator. With *--list*, add the column, and keep the
	states given.

*--type* _[TYPE,...]_
	With *--list*, add the column of kinds, and keep those given: classic, consumer, streams
	or share.

*--verbose*
	With *--describe*, add epochs and assignments.

*--execute*
	Make the reset.

*--export*
	Print the new offsets in the form that *--from-file* reads.

*--save-rollback* _FILE_
	With *--execute*, first save the old offsets in that form.

*--validate-regex* _REGEX_
	Check a subscription pattern. Only *kafka-consumer-groups.sh* has it.

# DESTINATIONS

*--to-earliest*, *--to-latest*
	The start or the end of the log.

*--to-current*
	The committed offset, or the end if there is none. With *--export* it saves a group's
	position. A share group's partition without a start offset is left alone.

*--to-offset* _N_, *--shift-by* _N_
	That offset, or that far from the committed one, held within the log.

*--to-datetime* _TIME_
	The first record from then on, or the end. A date, or a time such as 2025-01-31T09:14, is UTC
	unless a zone such as +01:00 follows.

*--by-duration* _DURATION_
	The same from that long ago, as in 1h30m or PT1H30M.

*--from-file* _FILE_
	The offsets in lines of topic,partition,offset, with or without a group in front, also as a
	spreadsheet saves them. It needs no _TOPICS_.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--dry-run* and *--yes*, which *regent*(1)
describes.

# EXAMPLES

```
regent groups --reset-offsets --group billing --topic orders --by-duration 1h --execute
regent groups --describe --group billing
regent groups --reset-offsets --group billing --all-topics --to-current --export
```

# SEE ALSO

*regent*(1), *regent-offsets*(1)

_/usr/share/doc/regent/docs/groups-and-offsets.md_
