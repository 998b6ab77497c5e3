regent-acls(1) "Regent" "Regent manual"

# NAME

regent-acls - list, add and remove ACLs, and check what a user may do

# SYNOPSIS

*regent acls* *--list* [_RESOURCE_]... [*--principal* _PRINCIPAL_]

*regent acls* *--add*|*--remove* _RESOURCE_... *--allow-principal* _PRINCIPAL_ [_OPTION_]...

*regent acls* *--check* *--principal* _PRINCIPAL_ _RESOURCE_... [_OPTION_]...

# DESCRIPTION

Stands in for *kafka-acls.sh*. A change that takes access away shows who loses it and which active
groups may stop, and then needs *--yes*. An ACL that could never match a client is refused.

# ACTIONS

*--list*
	List the ACLs that match the resources, *--principal* and *--operation*.

*--add*
	Add an ACL for each resource, principal, host and operation. One that exists is no error.

*--remove*
	With *--allow-principal* or *--deny-principal*, remove what *--add* would add. Otherwise remove
	what *--list* would list. It prints the commands that undo the removal.

*--check*
	Say whether *--principal* may do it, and by which rule. It exits with 0 if all is allowed, 4 if
	something is denied, and 6 if it cannot tell.

# RESOURCES

All that take a value may be repeated. The literal name \* stands for every resource of its kind.

*--topic* _NAME_, *--group* _NAME_, *--transactional-id* _ID_, *--cluster*
	The resource.

*--delegation-token* _ID_, *--user-principal* _PRINCIPAL_
	A delegation token, or a user for whom tokens are made.

*--resource-pattern-type* _literal|prefixed|any|match_
	Whether the names are whole, which is the default, or prefixes. With *--list* and *--remove*,
	*any* takes both types with exactly that name, and *match* every ACL that covers the name.

# OPTIONS

*--allow-principal* _PRINCIPAL_, *--deny-principal* _PRINCIPAL_
	Who is allowed or denied, as in User:alice. User:\* is everyone. A denial beats any grant.

*--allow-host* _ADDRESS_, *--deny-host* _ADDRESS_
	Only from this IP address, or this range such as 10.0.0.0/8. Kafka has ranges from 4.4 on.

*--operation* _OPERATION_
	Read, Write, Create, Delete, Alter, Describe, ClusterAction, DescribeConfigs, AlterConfigs,
	IdempotentWrite, CreateTokens, DescribeTokens, TwoPhaseCommit, or All, which is the default.

*--producer*
	Write, Describe and Create on the topics, and Write and Describe on the transactional ids.
	*--check* leaves out Create.

*--idempotent*
	With *--producer*, also IdempotentWrite on the cluster, which Kafka before 2.8 needs.

*--consumer*
	Read and Describe on the topics, and Read on the groups.

*--principal* _PRINCIPAL_
	Whose ACLs to list or remove, or whom to check.

*--host* _ADDRESS_
	With *--check*, where the client connects from.

*--super-users* _LIST_, *--allow-everyone* _true|false_
	With *--check*, the brokers' *super.users* and *allow.everyone.if.no.acl.found*, whose values
	Apache Kafka hides.

*--force*
	The same as *--yes*.

*--bootstrap-controller* _HOST:PORT,..._
	Taken as *--bootstrap-server*.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--dry-run* and *--yes*, which *regent*(1)
describes.

# EXAMPLES

```
regent acls --add --allow-principal User:billing --consumer --topic orders --group billing
regent acls --check --principal User:billing --operation Read --topic orders
regent acls --remove --principal User:billing --yes
```

# SEE ALSO

*regent*(1), *regent-users*(1), *regent-quotas*(1)

_/usr/share/doc/regent/docs/access.md_
