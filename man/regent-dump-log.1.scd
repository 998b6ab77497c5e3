regent-dump-log(1) "Regent" "Regent manual"

# NAME

regent-dump-log - print the records in a segment file or folder

# SYNOPSIS

*regent dump-log* [*--values*] _PATH_

# DESCRIPTION

Prints a line for each record, with tabs between its offset, time, key, value and headers. It reads
files on this machine and needs no broker. Its main use is on _regent-set-aside_ in a Regent
broker's log directory, which holds the records that an unclean election cut from a log.

# OPTIONS

*--values*
	Print only the values. Unless stdout is a terminal they are not escaped, so a producer can
	read them.

# EXAMPLES

```
regent dump-log --values /var/lib/regent/data/regent-set-aside/orders-0.*
```

# SEE ALSO

*regent*(1), *regent-history*(1)

_/usr/share/doc/regent/docs/elections.md_, _/usr/share/doc/regent/docs/formats.md_
