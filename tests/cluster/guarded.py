"""Regent's brokers with ACLs and logins, shaped as interop/guarded_kafka.py shapes Apache Kafka."""

import itertools

from consuming import ONE_COORDINATOR
from harness import PATIENT, Client
from harness.handmade_cluster import HandmadeCluster
from harness.security import MECHANISMS, jaas, login, write_properties

STANDARD_AUTHORIZER = "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
USERS = ("admin", "alice", "bob", "carol")
# For a cluster without logins, which then keeps ACLs but is open to all.
OPEN_AUTHORIZER = {"authorizer.class.name": STANDARD_AUTHORIZER, "super.users": "User:ANONYMOUS"}


def password_of(user):
    return f"{user}-s3cret"


def broker_jaas(mechanism, users):
    listed = " ".join(f'user_{user}="{password_of(user)}"' for user in users)
    return f"{jaas('broker', mechanism).removesuffix(';')} {listed};"


class Logins:
    """For a cluster with a `sasl_bootstrap`."""

    _numbers = itertools.count()

    def acting_as(self, user, mechanism="PLAIN", password=None):
        """The tools, the stand-ins and kcat under one login."""
        password = password or password_of(user)
        file = self.dir / f"client-{next(self._numbers)}.properties"
        write_properties(file, login(user, mechanism, password, "SASL_PLAINTEXT"))
        return self._own(LoggedIn(self.sasl_bootstrap, file, user, mechanism, password))


class GuardedCluster(Logins, HandmadeCluster):
    """`users` log in with password_of(), and User:admin is a super user."""

    def __init__(self, folder, brokers=1, settings=None, users=USERS):
        super().__init__(folder)
        own = PATIENT | ONE_COORDINATOR
        own |= {
            "regent.metadata.dir": self.dir / "metadata",
            "authorizer.class.name": STANDARD_AUTHORIZER,
            "super.users": "User:admin",
            "sasl.enabled.mechanisms": ",".join(MECHANISMS),
            "sasl.jaas.config": broker_jaas("PLAIN", users),
        }
        for broker in range(1, brokers + 1):
            port = self.ports.take(2)
            listener = {"listeners": f"SASL_PLAINTEXT://127.0.0.1:{port}"}
            self._add(broker, port, own | listener | (settings or {}))
        self._point_at_brokers()
        self.sasl_bootstrap = self.bootstrap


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
