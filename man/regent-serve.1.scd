regent-serve(1) "Regent" "Regent manual"

# NAME

regent-serve - keep a cluster's history, and serve its API, status page and metrics

# SYNOPSIS

*regent serve* [*--listen* _HOST:PORT_] [*--state-dir* _DIR_] [*--allow-changes*] [*--config* _FILE_]

# DESCRIPTION

One process beside a cluster, above all an Apache Kafka one. It watches the cluster and records what
changes, and serves the HTTP/JSON API of Regent's brokers, the status page at */* and Prometheus's
metrics at */metrics*. The other commands reach it with *--admin-url*, and then need neither a Kafka
port nor a Kafka login.

It runs until SIGTERM, SIGINT or SIGHUP, and logs to stderr. It starts and answers while the cluster
is down. It exits if the first cluster that answers refuses its login, or is not the one whose state
it holds.

In front of Regent's own brokers, the history and the jobs are the cluster's.

# OPTIONS

*--listen* _HOST:PORT_
	Where to serve. The default is 127.0.0.1:8080. Whoever can connect acts with the server's
	login to the cluster, so any address beyond loopback needs TLS and users in *--config*.

*--state-dir* _DIR_
	Where the history and the jobs are kept, for one cluster and one server. The default is
	_regent/serve-CLUSTER_ under *XDG_STATE_HOME* or _~/.local/state_.

*--allow-changes*
	Take changes, and run reassignments and timed settings as jobs. Without it the server only
	reads and makes dry runs.

*--config* _FILE_
	A .properties file with the server's own certificate and users. The login to the cluster is
	in *--command-config*.

# THE CONFIG FILE

The keys are a broker's; see *server.properties*(5). Any other key is refused.

*ssl.keystore.location*
	The server's key and certificate, which switch HTTPS on. The other *ssl.* keys go with it.

*sasl.jaas.config*
	A PlainLoginModule with *user_NAME="password"* for each user, who logs in by HTTP Basic.

*ssl.client.auth*
	With *required* and a truststore, callers need a certificate. Without passwords, its subject
	names the user.

*super.users*, *regent.readonly.users*
	Who may make changes, and who may only read and make dry runs, as User:NAME;User:NAME.

*regent.admin.hosts*
	The names under which the server is reached, besides localhost and any IP address.

*config.providers*
	Kafka's file, directory and environment providers, to keep passwords elsewhere.

# COMMON OPTIONS

*--context*, *--bootstrap-server*, *--admin-url*, *--command-config*, *--expect-cluster-id* and
*--timeout*, which *regent*(1) describes. Here *--timeout* bounds each request to the cluster.

# FILES

_/etc/regent/serve.env_
	The cluster and flags of _regent-serve.service_, which keeps its state in
	_/var/lib/regent-serve_.

# EXAMPLES

```
regent serve --bootstrap-server kafka1:9092
regent serve --context prod --state-dir /var/lib/regent-serve --allow-changes
regent history --admin-url http://127.0.0.1:8080 --since 1h
```

# SEE ALSO

*regent*(1), *regent-history*(1), *regent-contexts*(1)

_/usr/share/doc/regent/docs/serve.md_
