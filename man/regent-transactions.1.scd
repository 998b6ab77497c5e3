regent-transactions(1) "Regent" "Regent manual"

# NAME

regent-transactions - list and describe Apache Kafka's transactions, and end stuck ones

# SYNOPSIS

*regent transactions* _COMMAND_ [_OPTION_]...

# DESCRIPTION

Stands in for *kafka-transactions.sh*. It needs Apache Kafka 3.0 or later. Regent's own brokers
have no transactions, and there it exits with 6.

# COMMANDS

*list*
	List the transactional ids and their states.

*describe*
	Show what the coordinator knows of one transactional id.

*describe-producers*
	List the producers that a partition remembers.

*find-hanging*
	Find the open transactions that no coordinator will end. It exits with 4 if it finds one, or
	cannot tell.

*abort*
	Abort a hanging transaction in one partition. It shows what that drops, and then needs
	*--yes*. It refuses a transaction that a coordinator may still commit. If the producer may
	still be running, it is fenced first.

*forceTerminateTransaction*
	Fence a producer, and abort its ongoing transaction in every partition. It needs *--yes*.

# OPTIONS

*--duration-filter* _DURATION_
	With *list*, only the ids whose latest transaction began longer ago. A bare number is in
	milliseconds.

*--transactional-id-pattern* _REGEX_
	With *list*, only the ids that match.

*--transactional-id* _ID_
	The id to *describe*.

*--transactionalId* _ID_
	The id for *forceTerminateTransaction*, as Kafka's script spells it.

*--topic* _T_, *--partition* _N_
	The partition. For *find-hanging* they narrow the search.

*--broker-id* _N_
	Ask this broker's replicas, and not the leaders.

*--max-transaction-timeout* _MINUTES_
	With *find-hanging*, only those not written to for longer than this.

*--start-offset* _OFFSET_
	The transaction to *abort*, by where it begins.

*--producer-id* _ID_, *--producer-epoch* _N_
	The transaction to *abort*, by its producer. Whatever is given must match.

*--coordinator-epoch* _N_
	Taken as by Kafka's script, but the partition's own is used.

# COMMON OPTIONS

All take *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout* and *--output*; *abort* and *forceTerminateTransaction* take
*--dry-run* and *--yes*. See *regent*(1).

# EXAMPLES

```
regent transactions find-hanging
regent transactions abort --topic orders --partition 0 --start-offset 17 --dry-run
```

# SEE ALSO

*regent*(1), *regent-doctor*(1), *regent-groups*(1)

_/usr/share/doc/regent/docs/transactions.md_
