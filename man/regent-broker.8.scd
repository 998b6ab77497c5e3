regent-broker(8) "Regent" "Regent manual"

# NAME

regent-broker - a Kafka-compatible broker

# SYNOPSIS

*regent-broker* _FILE_ [*--override* _KEY=VALUE_]...

*regent-broker* *--help* | *--version*

# DESCRIPTION

Runs one broker in the foreground, configured by the *server.properties*(5) in _FILE_. It serves
Kafka clients and other brokers on its listeners, and the admin API on a port of its own. One broker of a
cluster is also its controller. It logs to stdout, and prints "Kafka Server started" when it is
ready.

# OPTIONS

*--override* _KEY=VALUE_
	Use this in place of the file's line. Secrets are refused, since every user can read a
	process's arguments; a config provider's placeholder for one is allowed.

*--help*
	List the keys that have an effect, with their defaults.

*--version*
	Print the version.

# SIGNALS

SIGTERM, SIGINT and SIGHUP make it hand over its leaderships, sync its logs and exit. It does
not check that the cluster can spare it; *regent-shutdown*(1) does. The file is read only at
startup.

# EXIT STATUS

0 after a controlled shutdown, and 1 on any failure, with the cause on stderr.

# ENVIRONMENT

*KAFKA_OPTS*
	*-Djava.security.auth.login.config* names a JAAS file, whose KafkaServer section serves each
	mechanism for which _FILE_ has no *sasl.jaas.config*.

# SYSTEMD

The package's _regent-broker.service_ runs it as the user regent, and restarts it after a
failure. Installing or upgrading the package never starts or restarts it.

# FILES

_/etc/regent/server.properties_
	The service's configuration. Only root and the group regent can read it.

_/var/lib/regent_
	The service's data. It stays when the package is purged.

# EXAMPLES

```
sudo systemctl enable --now regent-broker
regent-broker /dev/null --override log.dirs=./data
```

# SEE ALSO

*regent*(1), *regent-roll*(1), *server.properties*(5)

_/usr/share/doc/regent/docs/deployment.md_, _/usr/share/doc/regent/docs/installing.md_
