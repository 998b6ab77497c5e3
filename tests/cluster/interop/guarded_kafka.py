"""Apache Kafka with StandardAuthorizer, and a listener on which users log in."""

import itertools

from apache_kafka import ApacheKafka
from harness import Client
from harness.security import MECHANISMS, jaas, login, write_properties
from kafka_node import FRUGAL
from secured_kafka import PROTOCOL_MAP

STANDARD_AUTHORIZER = "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
USERS = ("admin", "alice", "bob", "carol")


def password_of(user):
    return f"{user}-s3cret"


class GuardedKafka(ApacheKafka):
    """`bootstrap` needs no login, and its User:ANONYMOUS is a super user, as is User:admin.

    At `sasl_bootstrap`, `users` log in by PLAIN with password_of(), and anyone by SCRAM once they
    have a credential. Kafka 4 refuses the SCRAM logins of librdkafka before 2.6.1, so give kcat
    PLAIN.
    """

    def __init__(self, folder, brokers=1, settings=None, users=USERS):
        self._sasl_addresses = {}
        self._numbers = itertools.count()
        listed = " ".join(f'user_{user}="{password_of(user)}"' for user in users)
        own = {
            "authorizer.class.name": STANDARD_AUTHORIZER,
            "super.users": "User:ANONYMOUS;User:admin",
            PROTOCOL_MAP: f"{FRUGAL[PROTOCOL_MAP]},SASL_PLAINTEXT:SASL_PLAINTEXT",
            "sasl.enabled.mechanisms": ",".join(MECHANISMS),
        }
        for mechanism in MECHANISMS:
            key = f"listener.name.sasl_plaintext.{mechanism.lower()}.sasl.jaas.config"
            own[key] = f"{jaas('broker', mechanism).removesuffix(';')} {listed};"
        super().__init__(folder, brokers, own | (settings or {}))

    @property
    def sasl_bootstrap(self):
        return ",".join(self._sasl_addresses.values())

    def acting_as(self, user, mechanism="PLAIN", password=None):
        """The tools, the stand-ins and kcat under one login."""
        password = password or password_of(user)
        file = self.dir / f"client-{next(self._numbers)}.properties"
        write_properties(file, login(user, mechanism, password, "SASL_PLAINTEXT"))
        return self._own(LoggedIn(self.sasl_bootstrap, file, user, mechanism, password))

    def _add(self, node_id, role, listener, rack=None):
        if role == "broker":
            self._sasl_addresses[node_id] = f"127.0.0.1:{self.ports.take()}"
            listener += f",SASL_PLAINTEXT://{self._sasl_addresses[node_id]}"
        return super()._add(node_id, role, listener, rack)


class LoggedIn(Client):
    """`file` is its --command-config, and `librdkafka` its settings for that library."""

    def __init__(self, bootstrap, file, user, mechanism, password):
        super().__init__(bootstrap, {"REGENT_COMMAND_CONFIG": file})
        self.file = file
        self.librdkafka = {
            "security.protocol": "SASL_PLAINTEXT",
            "sasl.mechanism": mechanism,
            "sasl.username": user,
            "sasl.password": password,
        }

    def _kcat(self, words, settings, **options):
        return super()._kcat(words, settings | self.librdkafka, **options)
