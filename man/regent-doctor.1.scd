regent-doctor(1) "Regent" "Regent manual"

# NAME

regent-doctor - say what is wrong with the cluster, why, and the ways out

# SYNOPSIS

*regent doctor* [*--topic* _T_] [*--fix*] [_OPTION_]...

# DESCRIPTION

Reports causes, worst first, each with its evidence and the commands that would mend it. It answers
from whichever broker is left, so give *--bootstrap-server* several.

If nothing is critical and every broker answers, it goes on to look for trouble to come: consumers,
transactions, disks, cleaners, clocks and certificates. A check that was not made is listed with the
reason.

# OPTIONS

*--topic* _T_
	Examine only this topic's partitions. Brokers, controller and store are still checked.

*--fix*
	Apply the remedies that cannot lose a record, then report what remains. With *--dry-run*,
	only list them.

*--fail-on* _critical|warning_
	The least severity that makes it exit with 4; by default warning. Notes never do.

*--ignore* _CODE_[:_TOPIC_]
	Keep findings with this code out of the report, the exit code and *--fix*. With a topic's name
	or a regular expression, leave out only those topics. Repeat it, or use commas.

*--quiet*
	Print no text.

# EXIT STATUS

0 when all is clear, 4 on a finding, and 5 when no broker answers.

# COMMON OPTIONS

It takes *--context*, *--bootstrap-server*, *--admin-url*, *--command-config*,
*--expect-cluster-id*, *--timeout*, *--output*, *--snapshot* and *--dry-run*, which *regent*(1)
describes.

# EXAMPLES

```
regent doctor --topic orders
regent doctor --quiet --fail-on critical
regent doctor --fix --dry-run
regent doctor --ignore 'single_copy:tmp-.*'
```

# SEE ALSO

*regent*(1), *regent-history*(1), *regent-whatif*(1), *regent-elect*(1)

_/usr/share/doc/regent/docs/findings.md_
