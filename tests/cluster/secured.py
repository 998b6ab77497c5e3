"""A cluster behind TLS, started from files as an administrator would write them."""

import contextlib
import itertools

from harness import PATIENT, BrokerProcess, Client, Ports
from harness.security import PASSWORDS, Authority, login, sasl_broker_settings, write_properties


class SecuredCluster(Client):
    """With SASL_SSL the users are those of PASSWORDS; with SSL, whoever has a certificate."""

    def __init__(self, folder, brokers=3, protocol="SASL_SSL", quorum=False):
        super().__init__("")
        self.dir = folder
        self.protocol = protocol
        self.authority = Authority(folder / "pki")
        self.brokers = {}
        self._numbers = itertools.count()
        self._cleanup = contextlib.ExitStack()
        self._ports = self._cleanup.enter_context(contextlib.closing(Ports()))
        ports = {broker: self._ports.take(2) for broker in range(1, brokers + 1)}
        voters = ",".join(f"{broker}@127.0.0.1:{port}" for broker, port in ports.items())
        self._store = (
            {"controller.quorum.voters": voters}
            if quorum
            else {"regent.metadata.dir": folder / "metadata"}
        )
        for broker, port in ports.items():
            self.add(broker, port=port)
        self.bootstrap = ",".join(each.address for each in self.brokers.values())
        self.env["REGENT_BOOTSTRAP_SERVER"] = self.bootstrap

    def __enter__(self):
        try:
            for broker in [each.start(wait=False) for each in self.brokers.values()]:
                broker.wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.close()
        self._cleanup.close()

    def add(self, broker, settings=None, port=None):
        """Sets a broker up, without starting it."""
        port = port or self._ports.take(2)
        own = PATIENT | self._store | self.authority.stores(self.authority.issue(f"b{broker}"))
        own |= {"broker.id": broker, "listeners": f"{self.protocol}://127.0.0.1:{port}"}
        if self.protocol == "SSL":
            own |= {
                "ssl.client.auth": "required",
                "super.users": "User:CN=admin",
                "regent.readonly.users": "User:CN=viewer",
                "regent.broker.users": "User:CN=b1;User:CN=b2;User:CN=b3",
            }
        else:
            own |= sasl_broker_settings()
        server = BrokerProcess(self.dir / f"broker-{broker}", port, own | (settings or {}))
        server.admin_url = server.admin_url.replace("http:", "https:")
        self.brokers[broker] = self._cleanup.enter_context(contextlib.closing(server))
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
