"""The portable programs, each in a root that holds nothing else. `tests/run --portable` runs it."""

import json
import platform
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
from apache_kafka import ApacheKafka
from harness import KAFKA_BIN, ROOT, run, wait_until
from harness.programs import BUILD
from harness.security import Authority, login, write_properties
from secured_kafka import add_sasl_ssl_listener

PORTABLE = BUILD / "portable"
BUNDLES = {
    "red-hat": "etc/pki/tls/certs/ca-bundle.crt",
    "suse": "etc/ssl/ca-bundle.pem",
    "alpine": "etc/ssl/cert.pem",
}


class EmptyRoot:
    def __init__(self, folder, machine):
        self.dir = folder
        self.dir.mkdir()
        shutil.copy(PORTABLE / f"regent-linux-{machine}", folder / "regent")
        self.words = ["chroot", folder, "/regent"]
        if machine != platform.machine():
            shutil.copy(shutil.which(f"qemu-{machine}-static"), folder / "qemu")
            self.words.insert(2, "/qemu")

    def write(self, name, text):
        (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
        (self.dir / name).write_text(text)

    def regent(self, *words, **options):
        unset = "env", "-u", "SSL_CERT_FILE", "-u", "SSL_CERT_DIR"
        return run(*unset, "unshare", "--map-root-user", *self.words, *words, **options)

    def manage(self, address, settings, *words, **options):
        """The client's file comes on stdin, so that it is not in the root either."""
        text = "".join(f"{key}={value}\n" for key, value in settings.items())
        words += ("--bootstrap-server", address, "--command-config", "-")
        return self.regent(*words, stdin=text, **options)


@pytest.fixture(params=["x86_64", "aarch64"])
def machine(request):
    return request.param


@pytest.fixture
def root(tmp_path, machine):
    return EmptyRoot(tmp_path / "root", machine)


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("tls") / "pki")


@pytest.fixture(scope="module")
def secured(tmp_path_factory, authority):
    """Apache Kafka, and the port of its SASL_SSL listener."""
    with ApacheKafka(tmp_path_factory.mktemp("kafka"), 1) as kafka:
        port = kafka.ports.take()
        certificate = authority.issue("kafka", "IP:127.0.0.1,DNS:kafka.test")
        add_sasl_ssl_listener(kafka, f"127.0.0.1:{port}", authority.stores(certificate))
        yield kafka, port


def test_it_is_one_static_file_under_20_mb(machine):
    program = PORTABLE / f"regent-linux-{machine}"
    assert program.stat().st_size < 20_000_000
    assert "statically linked" in run("file", program).stdout


def test_it_manages_apache_kafka_over_sasl_ssl(root, secured, authority, machine):
    kafka, port = secured
    settings = login("admin", "SCRAM-SHA-512") | {
        "ssl.truststore.type": "PEM",
        "ssl.truststore.certificates": authority.certificate.read_text().replace("\n", "\\n"),
    }

    def manage(*words):
        return root.manage(f"127.0.0.1:{port}", settings, *words).stdout

    manage("topics", "--create", "--topic", machine, "--partitions", 2)
    manage("configs", "--alter", "--topic", machine, "--add-config", "segment.ms=86400000")
    described = kafka.tool("kafka-topics.sh", "--describe", "--topic", machine).stdout
    assert "PartitionCount: 2" in described
    assert "segment.ms=86400000" in described
    assert json.loads(manage("snapshot"))["cluster_id"] == kafka.cluster_id
    assert manage("offsets", "--topic", machine).split() == [f"{machine}:0:0", f"{machine}:1:0"]
    assert {path.name for path in root.dir.iterdir()} <= {"regent", "qemu"}


def test_it_serves_apache_kafka_over_https(root, secured, authority, make_serve, machine):
    kafka, port = secured
    root.write("ca.pem", authority.certificate.read_text())
    root.write("serve.pem", authority.issue("serve").read_text())
    write_properties(root.dir / "kafka", login("admin") | {"ssl.truststore.location": "/ca.pem"})
    own = {
        "ssl.keystore.location": "/serve.pem",
        "ssl.truststore.location": "/ca.pem",
        "ssl.client.auth": "required",
        "super.users": "User:CN=ana",
    }
    write_properties(root.dir / "own", own)
    words = ["--allow-changes", "--command-config", "/kafka", "--config", "/own"]
    serve = make_serve(f"127.0.0.1:{port}", *words, tls=authority.context(authority.issue("ana")))
    serve.program, serve.state_dir = ["unshare", "--map-root-user", *root.words], "/state"
    serve.start()
    topic = f"{machine}-served"
    serve.post("/v1/topics/create", {"topic": topic})
    assert topic in kafka.tool("kafka-topics.sh", "--list").stdout
    for path in ("/v1/history", "/v1/overview", "/metrics"):
        wait_until(lambda path=path: topic in serve.text(path), f"{path} to show the topic")
    assert "<title>" in serve.text("/")
    assert serve.stop() == 0 and (root.dir / "state/cluster.json").exists()


@pytest.mark.parametrize("system", ["debian", *BUNDLES])
def test_it_finds_the_hosts_file_and_the_systems_authorities(root, secured, authority, system):
    kafka, port = secured
    root.write("etc/hosts", "127.0.0.1 kafka.test\n")
    root.write("etc/nsswitch.conf", "hosts: myhostname resolve [!UNAVAIL=return] files\n")
    asked = f"kafka.test:{port}", login("admin"), "snapshot"
    assert "certificate" in root.manage(*asked, code=4).stderr

    hashed = run("openssl", "x509", "-noout", "-hash", "-in", authority.certificate).stdout.strip()
    root.write(BUNDLES.get(system, f"etc/ssl/certs/{hashed}.0"), authority.certificate.read_text())
    assert kafka.cluster_id in root.manage(*asked).stdout


def test_it_asks_the_name_server(root):
    root.write("etc/resolv.conf", "nameserver 127.0.0.1\n")
    server = Path(__file__).with_name("one_name_server.py")
    isolated = ["unshare", "--map-root-user", "--net", sys.executable, server]
    words = ["topics", "--list", "--bootstrap-server", "kafka.test:9092", "--timeout", "2s"]
    assert run(*isolated, *root.words, *words).stdout == "connected to 127.0.0.7\n"


def test_it_opens_a_key_store_of_old_java(root, secured, authority):
    kafka, port = secured
    run(
        *("openssl", "pkcs12", "-export", "-legacy", "-nokeys", "-in", authority.certificate),
        *("-passout", "pass:changeit", "-out", root.dir / "trust.p12"),
    )
    settings = login("admin") | {
        "ssl.truststore.type": "PKCS12",
        "ssl.truststore.location": "/trust.p12",
        "ssl.truststore.password": "changeit",
    }
    assert kafka.cluster_id in root.manage(f"127.0.0.1:{port}", settings, "snapshot").stdout


def test_the_tarball_holds_the_stand_ins_man_pages_and_completion(machine, secured, tmp_path):
    [path] = PORTABLE.glob(f"regent-*-linux-{machine}.tar.gz")
    with tarfile.open(path) as tarball:
        names = {name.partition("/")[2] for name in tarball.getnames()}
    assert names >= {
        "bin/regent",
        *(f"lib/regent/kafka-bin/{link.name}" for link in KAFKA_BIN.iterdir()),
        *(f"share/man/man1/{page.stem}.gz" for page in (ROOT / "man").glob("*.1.scd")),
        "lib/systemd/system/regent-serve.service",
        "share/bash-completion/completions/regent",
        "share/zsh/site-functions/_regent",
        "share/doc/regent/licenses/openssl",
    }
    run("tar", "--extract", "--strip-components=1", "-C", tmp_path, "--file", path)
    emulator = [] if machine == platform.machine() else [f"qemu-{machine}-static"]
    kafka, _ = secured
    words = "--bootstrap-server", kafka.bootstrap, "--create", "--topic", f"{machine}-script"
    # The script would start the other machine's program without the emulator.
    script = [tmp_path / "bin/regent", "kafka-topics.sh"] if emulator else []
    created = run(*emulator, *script or [tmp_path / "lib/regent/kafka-bin/kafka-topics.sh"], *words)
    assert f"Created topic {machine}-script." in created.stdout
