"""Brokers whose files take their secrets from providers, JKS stores and a JAAS file."""

import pytest
from harness import BIN, Client, regent, run
from harness.security import (
    PASSWORDS,
    Authority,
    add_key,
    add_trust,
    jaas,
    login,
    providers,
    write_properties,
)

PROVIDERS = providers(file="File", dir="Directory", env="EnvVar")


def use_protocol(broker, protocol):
    text = broker.properties.read_text()
    broker.properties.write_text(text.replace("=PLAINTEXT://", f"={protocol}://", 1))
    return broker


def test_a_brokers_secrets_come_from_providers_and_show_nowhere(make_broker, tmp_path):
    authority = Authority(tmp_path / "pki")
    keystore = add_key(tmp_path / "b.jks", authority.issue("b"), "store-s3cret", "key-s3cret")
    truststore = add_trust(tmp_path / "trust.jks", authority.certificate, "trust-s3cret")
    (tmp_path / "secrets.properties").write_text("store=store-s3cret\nadmin=admin-s3cret\n")
    (tmp_path / "key").write_text("key-s3cret\n")
    users = jaas("broker", password="${env:OWN}").rstrip(";")
    settings = PROVIDERS | {
        "broker.rack": "zone-${env:ZONE}",
        "ssl.keystore.location": keystore,
        "ssl.keystore.password": f"${{file:{tmp_path}/secrets.properties:store}}",
        "ssl.key.password": f"${{dir:{tmp_path}:key}}",
        "ssl.truststore.location": truststore,
        "sasl.enabled.mechanisms": "PLAIN",
        "sasl.jaas.config": f'{users} user_admin="${{file:{tmp_path}/secrets.properties:admin}}";',
        "super.users": "User:admin",
    }
    env = {"ZONE": "a", "OWN": "broker-s3cret", "TRUST": "trust-s3cret"}
    broker = use_protocol(make_broker(settings), "SASL_SSL")
    broker.start("--override", "ssl.truststore.password=${env:TRUST}", env=env)
    assert "no effect" not in broker.log()

    file = login("admin") | {"ssl.truststore.location": truststore}
    admin = Client(
        broker.address, {"REGENT_COMMAND_CONFIG": write_properties(tmp_path / "a", file)}
    )
    assert admin.snapshot()["brokers"][0]["rack"] == "zone-a"
    admin.regent("metadata", "export", "--file", tmp_path / "live")
    shown = [
        admin.regent("snapshot").stdout,
        admin.regent("configs", "--describe", "--broker", 1, "--all").stdout,
        admin.regent("logs", "--broker", 1).stdout,
    ]
    assert broker.stop() == 0
    export = ["metadata", "export", "--config", broker.properties, "--file", tmp_path / "stopped"]
    assert "$ZONE is not set" in regent(*export, code=2).stderr
    regent(*export, env=env)
    stored = [tmp_path / "live", tmp_path / "stopped", *broker.log_dir.rglob("*")]
    shown += [
        broker.log(),
        *(path.read_text(errors="replace") for path in stored if path.is_file()),
    ]
    assert [text for text in shown if "s3cret" in text] == []


@pytest.mark.parametrize(
    "key", ["num.partitions", "listeners", "regent.admin.url", "security.inter.broker.protocol"]
)
def test_a_secret_under_the_wrong_key_is_not_quoted(tmp_path, key):
    settings = PROVIDERS | {"log.dirs": tmp_path / "data", key: "${env:SECRET}"}
    file = write_properties(tmp_path / "server.properties", settings)
    refusal = run(BIN / "regent-broker", file, env={"SECRET": "a s3cret"}, code=1).stderr
    assert f"server.properties:6: {key} " in refusal and "s3cret" not in refusal


def test_a_brokers_users_in_the_jaas_file_of_kafka_opts(make_broker, tmp_path):
    (file := tmp_path / "jaas.conf").write_text(
        f"KafkaServer {{ {jaas('broker', others=['viewer'])} }};\n"
        f"sasl_plaintext.KafkaServer {{ {jaas('broker', others=['admin'])} }};\n"
        f"KafkaClient {{ {jaas('admin')} }};\n"
    )
    env = {"KAFKA_OPTS": f"-Djava.security.auth.login.config={file}"}
    broker = make_broker({"sasl.enabled.mechanisms": "PLAIN", "super.users": "User:admin"})
    use_protocol(broker, "SASL_PLAINTEXT").start(env=env)
    settings = {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "PLAIN"}
    client = Client(broker.address, env | {"REGENT_COMMAND_CONFIG": tmp_path / "client"})
    write_properties(tmp_path / "client", settings)
    client.create_topic("t")
    write_properties(tmp_path / "client", settings | {"sasl.jaas.config": jaas("viewer")})
    assert "wrong username or password" in client.regent("snapshot", code=4).stderr
    assert PASSWORDS["admin"] not in broker.log()


def test_the_jaas_file_serves_a_mechanism_that_has_no_key(make_broker, tmp_path):
    (file := tmp_path / "jaas.conf").write_text(
        f"KafkaServer {{ {jaas('broker', others=['admin'])} }};"
    )
    settings = {
        "sasl.enabled.mechanisms": "SCRAM-SHA-512,PLAIN",
        "listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config": jaas("broker"),
        "super.users": "User:admin",
    }
    broker = use_protocol(make_broker(settings), "SASL_PLAINTEXT")
    broker.start(env={"KAFKA_OPTS": f"-Djava.security.auth.login.config={file}"})
    admin = write_properties(tmp_path / "admin", login("admin", protocol="SASL_PLAINTEXT"))
    Client(broker.address, {"REGENT_COMMAND_CONFIG": admin}).create_topic("t")


def test_a_key_in_place_of_its_path_is_not_printed(tmp_path, ports):
    address = f"127.0.0.1:{ports.take(2)}"
    authority = Authority(tmp_path / "pki")
    pem = authority.issue("b")
    settings = PROVIDERS | {"ssl.keystore.location": f"${{dir:{pem.parent}:{pem.name}}}"}
    settings |= {"security.protocol": "SSL", "listeners": f"SSL://{address}"}
    file = write_properties(tmp_path / "both", settings | {"log.dirs": tmp_path / "data"})
    tool = ["snapshot", "--bootstrap-server", address, "--command-config", file]
    for done in (regent(*tool, code=2), run(BIN / "regent-broker", file, code=1)):
        assert "must be a file's path" in done.stderr and "PRIVATE" not in done.stderr


def test_a_broker_needs_a_key_in_its_keystore(make_broker, tmp_path):
    store = add_trust(tmp_path / "t.jks", Authority(tmp_path / "pki").certificate, "s3cret")
    broker = use_protocol(make_broker({"ssl.keystore.location": store}), "SSL")
    assert "holds no private key" in run(BIN / "regent-broker", broker.properties, code=1).stderr


def test_a_local_cluster_reads_providers_from_its_brokers_folders(make_cluster, tmp_path):
    (tmp_path / "partitions").write_text("7\n")
    cluster = make_cluster(
        1, settings=PROVIDERS | {"num.partitions": f"${{dir:{tmp_path}:partitions}}"}
    )
    cluster.regent("topics", "--create", "--topic", "t")
    assert len(cluster.partitions("t")) == 7

    [file] = cluster.dir.rglob("server.properties")
    (file.parent / "own.properties").write_text("rack=east\n")
    file.write_text(file.read_text() + "broker.rack=${file:own.properties:rack}\n")
    cluster.stop(1)
    cluster.start(1)
    assert cluster.snapshot()["brokers"][0]["rack"] == "east"
