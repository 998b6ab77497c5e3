regent-users(1) "Regent" "Regent manual"

# NAME

regent-users - list SCRAM users, and set or remove their passwords

# SYNOPSIS

*regent users* *--list* [*--user* _NAME_]

*regent users* *--add*|*--remove* *--user* _NAME_ [_OPTION_]...

# DESCRIPTION

Manages the SCRAM credentials that the cluster stores. A password is salted before it is sent.
Without *--password-env* or *--password-file* it is asked for at the terminal. Replacing or removing
a password needs *--yes*.

# OPTIONS

*--list*
	List each user's mechanisms and iterations.

*--add*
	Add a user, or give an existing one a new password.

*--remove*
	Remove a user's password. Its open connections, ACLs and quotas stay.

*--user* _NAME_
	The name that the client logs in with, without User:.

*--mechanism* _scram-sha-256|scram-sha-512_
	Only this mechanism. The default is all that the user has, and both for a new user.

*--iterations* _N_
	From 4096 to 16384. The default is what the user has, or 4096.

*--password-env* _VARIABLE_
	Take the password from the environment variable of this name.

*--password-file* _FILE_
	Take it from this file of one line, or from stdin for -.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--dry-run* and *--yes*, which *regent*(1)
describes.

# EXAMPLES

```
regent users --add --user billing --password-file billing.secret
regent users --remove --user billing --yes
```

# SEE ALSO

*regent*(1), *regent-acls*(1), *regent-quotas*(1)

_/usr/share/doc/regent/docs/access.md_
