"""Apache Kafka with StandardAuthorizer, and a listener on which users log in."""

from apache_kafka import ApacheKafka
from guarded import STANDARD_AUTHORIZER, USERS, Logins, broker_jaas
from harness.security import MECHANISMS
from kafka_node import FRUGAL
from secured_kafka import PROTOCOL_MAP


class GuardedKafka(Logins, ApacheKafka):
    """`bootstrap` needs no login, and its User:ANONYMOUS is a super user, as is User:admin.

    At `sasl_bootstrap`, `users` log in by PLAIN with password_of(), and anyone by SCRAM once they
    have a credential. Kafka 4 refuses the SCRAM logins of librdkafka before 2.6.1, so give kcat
    PLAIN.
    """

    def __init__(self, folder, brokers=1, settings=None, users=USERS):
        self._sasl_addresses = {}
        own = {
            "authorizer.class.name": STANDARD_AUTHORIZER,
            "super.users": "User:ANONYMOUS;User:admin",
            PROTOCOL_MAP: f"{FRUGAL[PROTOCOL_MAP]},SASL_PLAINTEXT:SASL_PLAINTEXT",
            "sasl.enabled.mechanisms": ",".join(MECHANISMS),
        }
        for mechanism in MECHANISMS:
            key = f"listener.name.sasl_plaintext.{mechanism.lower()}.sasl.jaas.config"
            own[key] = broker_jaas(mechanism, users)
        super().__init__(folder, brokers, own | (settings or {}))

    @property
    def sasl_bootstrap(self):
        return ",".join(self._sasl_addresses.values())

    def _add(self, node_id, role, listener, rack=None):
        if role == "broker":
            self._sasl_addresses[node_id] = f"127.0.0.1:{self.ports.take()}"
            listener += f",SASL_PLAINTEXT://{self._sasl_addresses[node_id]}"
        return super()._add(node_id, role, listener, rack)
