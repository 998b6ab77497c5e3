regent-quotas(1) "Regent" "Regent manual"

# NAME

regent-quotas - list and change clients' quotas, and check which one applies

# SYNOPSIS

*regent quotas* *--list*|*--check* [_ENTITY_]

*regent quotas* *--add*|*--remove* _ENTITY_ [*--quota* _KEY=LIMIT_,...]

# DESCRIPTION

A quota is for a user, a client id, the two together, or an address. Each limit holds on each broker
by itself. A change prints the command that undoes it.

# ENTITIES

*--user* _NAME_, *--user-defaults*
	One user, or each user that has no quota of its own. A client without a login is ANONYMOUS.

*--client* _ID_, *--client-defaults*
	The same for client ids.

*--ip* _ADDRESS_, *--ip-defaults*
	The same for addresses.

# OPTIONS

*--list*
	List the quotas that name the entity, or all.

*--check*
	Say which quotas apply to a user or an address, and who shares them. Without *--client*, it
	answers for a client id that no quota names.

*--add*
	Set the quotas of *--quota*, and leave the entity's others.

*--remove*
	Remove the keys of *--quota*, or all the entity's quotas.

*--quota* _KEY=LIMIT,..._
	A user or client id can have *producer_byte_rate* and *consumer_byte_rate*, which take units as
	in 10MB, *request_percentage* and *controller_mutation_rate*. An address can have
	*connection_creation_rate*. Regent's brokers enforce only the byte rates.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output* and *--dry-run*, which *regent*(1) describes.

# EXAMPLES

```
regent quotas --add --user-defaults --quota producer_byte_rate=10MB
regent quotas --check --user billing
```

# SEE ALSO

*regent*(1), *regent-acls*(1), *regent-users*(1)

_/usr/share/doc/regent/docs/access.md_
