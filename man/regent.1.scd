regent(1) "Regent" "Regent manual"

# NAME

regent - run, inspect and repair Apache Kafka and Regent clusters

# SYNOPSIS

*regent* _COMMAND_ [_OPTION_]...

*regent help* _COMMAND_

*regent* *--help* | *--version*

# DESCRIPTION

Regent administers a cluster of its own brokers, or of Apache Kafka 2.4 and later. Results go to
stdout; notes, progress and errors go to stderr. Nothing prompts unless stdin is a terminal.

# COMMANDS

*regent-doctor*(1), *regent-whatif*(1), *regent-history*(1), *regent-logs*(1)
	What is wrong, what a failure would do, and what happened.

*regent-topics*(1), *regent-configs*(1), *regent-snapshot*(1)
	Topics, settings, and the whole cluster as a file.

*regent-acls*(1), *regent-users*(1), *regent-quotas*(1)
	Who may log in, do what, and how fast.

*regent-export*(1), *regent-diff*(1), *regent-apply*(1)
	Topics, users, ACLs and quotas as files, and the price of each change.

*regent-top*(1)
	What is big, hot, unused or lagging.

*regent-elect*(1), *regent-unclean*(1), *regent-dump-log*(1)
	Leaders, and the records that an unclean election set aside.

*regent-rebalance*(1), *regent-reassign*(1), *regent-decommission*(1)
	Moving replicas.

*regent-shutdown*(1), *regent-drain*(1), *regent-undrain*(1), *regent-roll*(1)
	Maintenance without an outage.

*regent-groups*(1), *regent-offsets*(1), *regent-log-dirs*(1), *regent-delete-records*(1)
	Consumers and records.

*regent-transactions*(1)
	Open and hanging transactions on Apache Kafka.

*regent-quorum*(1), *regent-metadata*(1)
	The metadata store of Regent's brokers.

*regent-serve*(1)
	History, jobs, an API, a status page and metrics for Apache Kafka.

*regent-contexts*(1)
	Names for your clusters.

*regent-local*(1)
	A cluster on this machine, to try things or to rehearse.

# COMMON OPTIONS

Each command's page says which of these it takes.

*--context* _CONTEXT_
	Use the addresses and login that *regent-contexts*(1) keeps under this name, and refuse any other
	cluster. With *--snapshot*, or a local or stopped cluster, only the cluster's id is checked.

*--bootstrap-server* _HOST:PORT,..._
	The Kafka ports of some brokers; one that answers is enough. Without it,
	*REGENT_BOOTSTRAP_SERVER* is tried, then *bootstrap.servers* in the command config, then the
	context in use, then localhost:9092.

*--admin-url* _URL_
	Skip the Kafka port, and use this admin API: a Regent broker's, or that of *regent-serve*(1).

*--command-config* _FILE_
	The properties that Kafka's own tools take, for TLS and a login: JKS, PKCS#12 or PEM stores,
	config providers, PLAIN, SCRAM, OAUTHBEARER and Amazon MSK's IAM, but not Kerberos. The key
	*regent.oauthbearer.token.command* names a shell command that prints a token. See
	_/usr/share/doc/regent/docs/logins.md_.

*--expect-cluster-id* _ID_
	Exit with 4, having changed nothing, if the cluster has another id.

*--snapshot* _FILE_
	Work on the output of *regent snapshot* or of *kafka-topics.sh --describe*, and contact no
	broker. A dash reads stdin.

*--dry-run*
	Stop after the checks and the report of what would happen.

*--yes*
	Accept the loss that the command has shown.

*--timeout* _DURATION_
	Give up waiting after this long.

*--output* _text|json_
	With json, stdout is a single document, even on failure. Its schema is in
	_/usr/share/regent/schemas_.

A _DURATION_ has a unit, as in 250ms, 1h30m or 7d. A _RATE_ is in bytes a second, as in 1048576,
50MB or 10MiB/s. _IDS_ are broker ids with commas between them.

# EXIT STATUS

*0*
	Done, healthy, or started.

*1*
	Failed.

*2*
	Bad usage or input. Nothing changed.

*3*
	Not finished. Run it again.

*4*
	A problem was found, or the action was refused before it began.

*5*
	No broker answered.

*6*
	This kind of cluster cannot do it. Nothing changed.

# ENVIRONMENT

*REGENT_CONTEXT*, *REGENT_BOOTSTRAP_SERVER*, *REGENT_COMMAND_CONFIG*, *REGENT_CLUSTER_ID*
	The defaults of *--context*, *--bootstrap-server*, *--command-config* and *--expect-cluster-id*.

*NO_COLOR*, *TERM*
	On a terminal, text is fitted to the width and coloured. There is no colour if *NO_COLOR* is set,
	and no escape sequence at all if *TERM* is dumb.

*XDG_CONFIG_HOME*
	Where contexts are kept; by default _~/.config_.

*KAFKA_OPTS*
	As for Kafka's tools, *-Djava.security.auth.login.config* names a JAAS file and
	*-Djavax.net.ssl.trustStore* a truststore, where *--command-config* gives none.

*AWS_ACCESS_KEY_ID*, *AWS_SECRET_ACCESS_KEY*, *AWS_SESSION_TOKEN*, *AWS_PROFILE*, *AWS_REGION*
	The keys and region for Amazon MSK's IAM login.

*XDG_STATE_HOME*
	Where unfinished rolls, and throttle rates to be restored on Apache Kafka, are saved; by default
	_~/.local/state_.

# FILES

_/usr/lib/regent/kafka-bin_
	Stand-ins for *kafka-topics.sh* and Kafka's other scripts, with their flags, output and exit
	codes. Put the folder on the PATH to run an existing runbook, or write *regent*
	*kafka-topics.sh*. Under these names, most safety checks that Kafka lacks only warn.

_/usr/share/regent/examples_
	Runbooks and sample files.

# EXAMPLES

```
regent local up --dir ./cluster
regent topics --create --topic orders --partitions 6
regent doctor
regent local down --dir ./cluster
```

# SEE ALSO

*regent-broker*(8), *server.properties*(5)

_/usr/share/doc/regent/docs/commands.md_, _/usr/share/doc/regent/docs/deployment.md_
