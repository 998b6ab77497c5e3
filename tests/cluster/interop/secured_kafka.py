from harness.security import MECHANISMS, PASSWORDS, jaas
from kafka_node import FRUGAL

PROTOCOL_MAP = "listener.security.protocol.map"


def add_sasl_ssl_listener(kafka, address, stores):
    """Restarts broker 1 with a listener on which admin can log in by any mechanism."""
    for mechanism in MECHANISMS[1:]:
        credential = f"{mechanism}=[password={PASSWORDS['admin']}]"
        kafka.tool("kafka-configs.sh", "--alter", "--user", "admin", "--add-config", credential)
    settings = stores | {
        "listeners": f"PLAINTEXT://{kafka.address(1)},SASL_SSL://{address}",
        PROTOCOL_MAP: f"{FRUGAL[PROTOCOL_MAP]},SASL_SSL:SASL_SSL",
        "sasl.enabled.mechanisms": ",".join(MECHANISMS),
    }
    for mechanism in MECHANISMS:
        key = f"listener.name.sasl_ssl.{mechanism.lower()}.sasl.jaas.config"
        settings[key] = jaas("broker", mechanism, others=["admin"])
    kafka.stop(1)
    kafka.start(1, settings)
