regent-apply(1) "Regent" "Regent manual"

# NAME

regent-apply - give a cluster the topics, users, ACLs and quotas of its files

# SYNOPSIS

*regent apply* *--file* _PATH_ [*--prune* _PATTERN_]... [*--throttle* _RATE_] [*--yes*] [*--wait*]

# DESCRIPTION

Checks every file and every step, shows what *regent-diff*(1) shows, and asks. It then grants before
it removes, lowers min ISR before replicas move, and raises it afterwards. It keeps no state: if it
is interrupted, run it again.

It removes only what *--prune* names, and never the access that it is using.

# OPTIONS

*--file* _PATH_
	A file, a folder, or - for stdin. It may be repeated.

*--prune* [_KIND_:]_PATTERN_
	Remove what the cluster has and the files lack, if _PATTERN_ names it. That is a name, or a
	regular expression for whole names. _KIND_ is *topic* (the default), *config* (by _TOPIC_ or
	_TOPIC/KEY_), *acl*, *quota*, or *user* for a user's passwords, ACLs and quotas. It may be
	repeated.

*--passwords* _PATH_
	A .properties file of _USER_=_PASSWORD_ or _SECRET/KEY_=_PASSWORD_, or a folder with files of
	those names.

*--reset-password* _PATTERN_
	Set these users' passwords though they have one. It may be repeated.

*--own-principal* _PRINCIPAL_
	Whom the cluster takes this client for. It is asked for where the login does not show that.

*--throttle* _RATE_|*auto*
	Limit the copying into each broker, and out of it; -1 lifts the limit. The default is a topicctl
	file's throttleMB, or else *auto*, as in *regent-rebalance*(1).

*--max-concurrent* _N_
	The most copies into a broker at a time; 5 by default.

*--additional*
	Start moves although others are running.

*--wait*
	Stay until the moves end. It does so anyway, except on Regent with a fixed throttle when no step
	waits for them.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--snapshot*, *--dry-run* and *--yes*, which
*regent*(1) describes.

# ENVIRONMENT

*REGENT\_PASSWORD\_*_USER_
	A user's password, unless *--passwords* has it. _USER_ is in capitals, with \_ for anything but
	letters and digits.

# EXIT STATUS

0 when it is done, or its moves go on by themselves; 2 when a file is wrong and 4 when it was
refused, with nothing changed; 3 when a wait timed out or a password is missing; 1 when a step
failed after others were made.

# EXAMPLES

```
regent apply --file cluster/
regent apply --file cluster/ --prune 'test-.*' --prune acl:billing --yes
regent apply --file orders.yaml --throttle 50MiB --yes --wait
```

# SEE ALSO

*regent*(1), *regent-diff*(1), *regent-export*(1), *regent-reassign*(1)

_/usr/share/doc/regent/docs/cluster-as-files.md_
