regent-roll(1) "Regent" "Regent manual"

# NAME

regent-roll - restart every broker without an outage

# SYNOPSIS

*regent roll* *--restart-command* _COMMAND_ [_OPTION_]...

# DESCRIPTION

Restarts the brokers in turn, the controller last. Before each it makes the check of
*regent-shutdown*(1). After each it waits for full ISRs, for 10m or *--timeout*, and restores
the preferred leaders.

# OPTIONS

*--restart-command* _COMMAND_
	A shell command that stops a broker with SIGTERM and starts it, or just starts one that is
	down. {id} and {host} in it stand for the broker, as do *REGENT_BROKER_ID*,
	*REGENT_BROKER_HOST* and *REGENT_BROKER_RACK* in its environment.

*--by-rack*
	Restart the brokers of a rack together.

*--state* _FILE_
	Where progress is noted; by default _~/.local/state/regent/roll-CLUSTER.json_.

*--start-over*
	Restart even the brokers that an unfinished roll has done.

*--skip-down*
	Leave out the brokers that are down at the start, rather than refuse.

*--force*
	Go on where the check fails and waiting cannot help.

# EXIT STATUS

4 if a restart would be unsafe; then nothing was restarted. 3 if it stopped partway: run it again,
and it carries on.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--snapshot* and *--dry-run*, which *regent*(1)
describes.

# EXAMPLES

```
regent roll --by-rack --dry-run
regent roll --restart-command 'ssh {host} sudo systemctl restart regent-broker'
```

# SEE ALSO

*regent*(1), *regent-local*(1), *regent-broker*(8)

_/usr/share/doc/regent/docs/maintenance.md_
