"""A cluster behind TLS, started from files as an administrator would write them."""

import itertools

from harness import PATIENT, Client
from harness.handmade_cluster import HandmadeCluster
from harness.security import PASSWORDS, Authority, login, sasl_broker_settings, write_properties


class SecuredCluster(HandmadeCluster):
    """With SASL_SSL the users are those of PASSWORDS; with SSL, whoever has a certificate."""

    def __init__(self, folder, brokers=3, protocol="SASL_SSL", quorum=False):
        super().__init__(folder)
        self.protocol = protocol
        self.authority = Authority(folder / "pki")
        self._numbers = itertools.count()
        ports = {broker: self.ports.take(2) for broker in range(1, brokers + 1)}
        voters = ",".join(f"{broker}@127.0.0.1:{port}" for broker, port in ports.items())
        self._store = (
            {"controller.quorum.voters": voters}
            if quorum
            else {"regent.metadata.dir": folder / "metadata"}
        )
        for broker, port in ports.items():
            self.add(broker, port=port)
        self._point_at_brokers()

    def add(self, broker, settings=None, port=None):
        """Sets a broker up, without starting it."""
        port = port or self.ports.take(2)
        own = PATIENT | self._store | self.authority.stores(self.authority.issue(f"b{broker}"))
        own["listeners"] = f"{self.protocol}://127.0.0.1:{port}"
        if self.protocol == "SSL":
            own |= {
                "ssl.client.auth": "required",
                "super.users": "User:CN=admin",
                "regent.readonly.users": "User:CN=viewer",
                "regent.broker.users": "User:CN=b1;User:CN=b2;User:CN=b3",
            }
        else:
            own |= sasl_broker_settings()
        server = self._add(broker, port, own | (settings or {}))
        server.admin_url = server.admin_url.replace("http:", "https:")
        return server

    def client_file(self, user, mechanism="SCRAM-SHA-256", settings=None):
        """A --command-config file."""
        if self.protocol == "SSL":
            own = {"security.protocol": "SSL"} | self.authority.stores(self.authority.issue(user))
        else:
            own = login(user, mechanism) | self.authority.stores()
        path = self.dir / f"{user}-{next(self._numbers)}.properties"
        return write_properties(path, own | (settings or {}))

    def acting_as(self, user, mechanism="SCRAM-SHA-256", settings=None):
        return _User(self, user, mechanism, self.client_file(user, mechanism, settings))


class _User(Client):
    """The tools and kcat with one user's credentials."""

    def __init__(self, cluster, user, mechanism, file):
        super().__init__(cluster.bootstrap)
        self.file = file
        self._librdkafka = {
            "security.protocol": cluster.protocol,
            "ssl.ca.location": cluster.authority.certificate,
        }
        if cluster.protocol == "SSL":
            own = cluster.authority.dir / f"{user}.pem"
            self._librdkafka |= {"ssl.certificate.location": own, "ssl.key.location": own}
        else:
            self._librdkafka |= {
                "sasl.mechanism": mechanism,
                "sasl.username": user,
                "sasl.password": PASSWORDS[user],
            }

    def regent(self, *words, **options):
        return super().regent(*words, "--command-config", self.file, **options)

    def _kcat(self, words, settings, **options):
        return super()._kcat(words, settings | self._librdkafka, **options)
