regent-contexts(1) "Regent" "Regent manual"

# NAME

regent-contexts - name clusters, so that a command reaches one and no other

# SYNOPSIS

*regent contexts add* _NAME_ [*--bootstrap-server* _HOST:PORT,..._] [_OPTION_]...

*regent contexts list*

*regent contexts use* _NAME_ | *--none*

*regent contexts remove* _NAME_

# DESCRIPTION

A context is a name for a cluster's addresses, its id, and the path of a command config. Give it to
a command with *--context*. If another cluster answers at those addresses, the command exits with 4.

A command goes to the first of: *--context* or an address on its command line, *REGENT_CONTEXT* or
*REGENT_BOOTSTRAP_SERVER*, the context in use, and localhost:9092. Setting both variables is an
error. A context's login is used only with the context's own addresses.

# COMMANDS

*add*
	Connect, and record the cluster's id. For a name that exists, replace its addresses and its
	command config. It does not put the context in use.

*list*
	Show the contexts, without connecting.

*use*
	Make a context the default, in all of your shells.

*remove*
	Forget a context.

# OPTIONS

*--force*
	With *add*: let a name that exists stand for a cluster with another id.

*--none*
	With *use*: have no default.

# COMMON OPTIONS

All take *--output*, and *add* takes *--bootstrap-server* or *--admin-url*, *--command-config*,
*--expect-cluster-id* and *--timeout*. See *regent*(1).

# FILES

_$XDG_CONFIG_HOME/regent/contexts.json_
	The contexts; by default under _~/.config_. It holds no secrets.

# EXAMPLES

```
regent contexts add prod --bootstrap-server kafka1:9092 --command-config prod.properties
regent doctor --context prod
regent contexts use prod
```

# SEE ALSO

*regent*(1)

_/usr/share/doc/regent/docs/contexts.md_
