regent-configs(1) "Regent" "Regent manual"

# NAME

regent-configs - show and change the settings of topics, brokers and the cluster

# SYNOPSIS

*regent configs* *--describe* [*--all*] _OWNER_

*regent configs* *--alter* _OWNER_ [*--add-config* _K=V_,...] [*--delete-config* _KEY_,...]

# DESCRIPTION

Stands in for *kafka-configs.sh*. A change is made whole or not at all, and needs no restart. A
topic's setting takes precedence, then a broker's, then the cluster's, then the broker's file. The
_OWNER_ is the topic or brokers whose settings are meant.

A change that would delete records or offsets shows them first, and needs *--yes*. Afterwards it
prints the command that restores the old values.

# OWNERS

*--topic* _NAME_
	One topic.

*--broker* _N_
	One broker. On Regent it may be down.

*--broker-defaults*
	Every broker.

*--entity-type* _topics|brokers_, *--entity-name* _NAME_, *--entity-default*
	The same in Kafka's longer form. A type alone describes every owner of that type.

*--user* _NAME_, *--user-defaults*, *--client* _ID_, *--client-defaults*, *--ip* _ADDRESS_, *--ip-defaults*
	Only in *kafka-configs.sh*, as are the entity types users, clients and ips: the owners of SCRAM
	credentials and quotas. Otherwise use *regent-users*(1) and *regent-quotas*(1).

# OPTIONS

*--describe*
	Print the owner's overrides.

*--all*
	With *--describe*, print every value in force and its source.

*--alter*
	Apply *--add-config*, *--add-config-file* and *--delete-config*.

*--add-config* _K=V,K=[V,V]_
	Set these. A value with commas goes in brackets. It may be repeated.

*--add-config-file* _FILE_
	Set the keys of a properties file.

*--delete-config* _KEY,KEY_
	Remove these overrides. It may be repeated.

*--force*
	Set a *min.insync.replicas* although it exceeds a topic's replication factor or present ISR, or
	makes Apache Kafka forget eligible leader replicas that a partition needs.

*--bootstrap-controller* _HOST:PORT,..._
	Taken as *--bootstrap-server*.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--snapshot*, *--dry-run* and *--yes*, which
*regent*(1) describes.

# EXAMPLES

```
regent configs --describe --topic orders --all
regent configs --alter --topic orders --add-config 'cleanup.policy=[compact,delete]' --yes
regent configs --alter --topic orders --delete-config cleanup.policy --yes
```

# SEE ALSO

*regent*(1), *server.properties*(5)

_/usr/share/doc/regent/docs/configuration.md_
