server.properties(5) "Regent" "Regent manual"

# NAME

server.properties - a Regent broker's configuration

# DESCRIPTION

The file has Java's properties syntax and Kafka's keys, so one written for Kafka loads. *log.dirs*
alone gives one broker on 127.0.0.1:9092. Keys that are not listed here have no effect, and one
warning names them. A bad value, or a key that it would be dangerous to ignore, stops the broker,
which gives the line. Those keys include the ones that name a Java class to enforce something, such
as *sasl.server.callback.handler.class*, *ssl.engine.factory.class* and any *authorizer.class.name*
but Kafka's StandardAuthorizer.

Where an entry has several names, the first is the usual one.

# KEYS READ AT STARTUP

; keys configuration.md Keys read at startup

# KEYS THAT CAN CHANGE WHILE A BROKER RUNS

What *regent-configs*(1) sets takes precedence over the file.

; keys configuration.md Keys that can change while a broker runs

# TOPIC KEYS

The first name is for one topic, through *regent-configs*(1). The name for every topic goes in
the file.

; keys configuration.md Topic keys

# SECURITY KEYS

They are read at startup. The TLS and SASL keys may have Kafka's prefix, *listener.name.NAME.*

; keys security.md Keys

# EXAMPLES

```
broker.id=1
listeners=PLAINTEXT://127.0.0.1:9092
log.dirs=/var/lib/regent/data
```

# SEE ALSO

*regent*(1), *regent-broker*(8)

_/usr/share/doc/regent/docs/configuration.md_, _/usr/share/doc/regent/docs/security.md_
