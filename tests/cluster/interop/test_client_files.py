"""Each kind of client file, given both to Kafka's own tool and to ours, on Apache Kafka."""

import collections
import contextlib
import json
import os
import re
import time
from unittest import mock
from urllib.parse import parse_qs, quote_plus

import pytest
from apache_kafka import ApacheKafka
from harness import Client, regent, run
from harness.kafka_proxy import KafkaProxy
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
from harness.tokens import (
    CLIENT_ID,
    CLIENT_SECRET,
    COMMAND_KEY,
    OAUTH,
    SASL_AUTHENTICATE,
    Issuer,
    TokenEndpoint,
    bearer_fields,
    from_base64url,
    module_line,
    oauth_login,
)
from java_tools import JARS, JAVA, MAIN_CLASSES, java_tool
from kafka_node import FRUGAL, release

pytestmark = pytest.mark.skipif(release() < (4, 0), reason="the brokers' keys are those of 4.0")

PROTOCOL_MAP = "listener.security.protocol.map"
ALLOWED_URLS = "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls="
LISTENERS = {
    "SSL": "SSL",
    "SASL_SSL": "SASL_SSL",
    "OAUTH": "SASL_PLAINTEXT",
    "UNSIGNED": "SASL_PLAINTEXT",
}
STORE_PASSWORD, KEY_PASSWORD = "store-s3cret-é", "key-s3cret"
CREDENTIALS = {"clientId": CLIENT_ID, "clientSecret": CLIENT_SECRET}


class Site(ApacheKafka):
    """Two brokers, each with the LISTENERS besides its plaintext one."""

    def __init__(self, folder):
        self.authority = Authority(folder / "pki")
        self.issuer = Issuer(folder)
        self.addresses = collections.defaultdict(list)
        self._key_set = f"file:{self.issuer.key_set}"
        with mock.patch.dict(os.environ, JAVA_TOOL_OPTIONS=ALLOWED_URLS + self._key_set):
            super().__init__(folder, 2, {"delegation.token.secret.key": "for tests"})

    def _add(self, node_id, role, listener, rack=None):
        node = super()._add(node_id, role, listener, rack)
        if role == "broker":
            for name in LISTENERS:
                self.addresses[name].append(address := f"127.0.0.1:{self.ports.take()}")
                listener += f",{name}://{address}"
            node.configure(self._secured(node_id) | {"listeners": listener})
        return node

    def _secured(self, broker):
        mapped = [f"{name}:{protocol}" for name, protocol in LISTENERS.items()]
        settings = self.authority.stores(self.authority.issue(f"b{broker}")) | {
            PROTOCOL_MAP: ",".join([FRUGAL[PROTOCOL_MAP], *mapped]),
            "ssl.client.auth": "required",
            "listener.name.sasl_ssl.ssl.client.auth": "requested",
            "sasl.enabled.mechanisms": "OAUTHBEARER",
            "sasl.oauthbearer.jwks.endpoint.url": self._key_set,
            "sasl.oauthbearer.expected.audience": "kafka",
            "sasl.oauthbearer.expected.issuer": "tests",
            "connections.max.reauth.ms": 3_600_000,
            "listener.name.sasl_ssl.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,OAUTHBEARER",
        }
        for mechanism in ("PLAIN", "SCRAM-SHA-256"):
            key = f"listener.name.sasl_ssl.{mechanism.lower()}.sasl.jaas.config"
            settings[key] = jaas("broker", mechanism, others=["admin"])
        for name in ("sasl_ssl", "oauth", "unsigned"):
            prefix = f"listener.name.{name}.oauthbearer.sasl"
            settings[f"{prefix}.jaas.config"] = module_line(f"{OAUTH}.OAuthBearerLoginModule")
            if name != "unsigned":
                validator = f"{OAUTH}.OAuthBearerValidatorCallbackHandler"
                settings[f"{prefix}.server.callback.handler.class"] = validator
        return settings


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("files")) as kafka:
        kafka.create_topic("seen", assignment=[[1, 2]])
        kafka.stranger = Authority(kafka.dir / "other", name="other")
        kafka.truststore = kafka.dir / "trust.jks"
        for authority in (kafka.stranger, kafka.authority):
            add_trust(kafka.truststore, authority.certificate, "trust-s3cret")
        kafka.trust = {"ssl.truststore.location": kafka.truststore}
        yield kafka


class BothTools:
    """Runs kafka-topics.sh --list, as Kafka's and as ours, with one file and one environment."""

    def __init__(self, site, folder):
        self._site, self._file = site, folder / "client.properties"

    def ours(self, listener, settings, env=None, code=0):
        done = regent("topics", *self._words(listener, settings), env=env, code=code)
        assert "s3cret" not in done.stdout + done.stderr
        return done

    def kafkas(self, listener, settings, env=None, code=0):
        words = self._words(listener, settings)
        if not env:
            return java_tool("kafka-topics.sh", *words, code=code)
        java = [*JAVA, *env.get("KAFKA_OPTS", "").split(), "-cp", f"{JARS}/*"]
        return run(*java, MAIN_CLASSES["kafka-topics.sh"], *words, env=env, code=code)

    def log_in(self, *arguments):
        assert "seen" in self.kafkas(*arguments).stdout.split()
        assert "seen" in self.ours(*arguments).stdout.split()

    def refuse(self, *arguments, code=2):
        """Returns our message."""
        self.kafkas(*arguments, code=1)
        return self.ours(*arguments, code=code).stderr

    def _words(self, listener, settings):
        address = ",".join(self._site.addresses.get(listener, [listener]))
        write_properties(self._file, settings)
        return ["--list", "--bootstrap-server", address, "--command-config", self._file]


@pytest.fixture
def both(site, tmp_path):
    return BothTools(site, tmp_path)


@pytest.fixture
def endpoint(site, cleanup):
    return cleanup.enter_context(contextlib.closing(TokenEndpoint(site.issuer.sign)))


@pytest.fixture
def watched(site, cleanup):
    """A proxy before the listeners that take signed tokens without TLS."""
    return cleanup.enter_context(contextlib.closing(KafkaProxy(site.addresses["OAUTH"])))


def test_a_jks_truststore(site, both, tmp_path):
    unchecked = login("admin") | site.trust
    both.log_in("SASL_SSL", unchecked)
    checked = unchecked | {"ssl.truststore.password": "trust-s3cret"}
    both.log_in("SASL_SSL", checked)
    both.log_in("SASL_SSL", checked | {"ssl.truststore.type": "PKCS12"})
    wrong = checked | {"ssl.truststore.password": "wrong-s3cret"}
    assert "does not open with ssl.truststore.password" in both.refuse("SASL_SSL", wrong)

    whole = site.truststore.read_bytes()
    damaged = checked | {"ssl.truststore.location": (copy := tmp_path / "damaged.jks")}
    copy.write_bytes(whole.replace(b"pki", b"pkj"))
    assert "has been altered" in both.refuse("SASL_SSL", damaged)
    copy.write_bytes(whole + b"\n")
    both.log_in("SASL_SSL", damaged)
    copy.write_bytes(whole[:-30])
    assert "damaged or cut short" in both.refuse("SASL_SSL", damaged)


@pytest.mark.parametrize("kind", ["JKS", "PKCS12"])
def test_a_keystore_of_several_keys_shows_the_one_that_the_broker_trusts(
    site, both, tmp_path, kind
):
    # Java's PKCS#12 stores have one password, in ASCII.
    passwords = (STORE_PASSWORD, KEY_PASSWORD) if kind == "JKS" else (KEY_PASSWORD, KEY_PASSWORD)
    issuing = Authority(tmp_path / "issuing", name="issuing", parent=site.authority)
    store = tmp_path / "client.jks"
    for pem in (site.stranger.issue("a"), issuing.issue("m"), site.stranger.issue("z")):
        with mock.patch.dict(os.environ, LC_ALL="C.UTF-8"):
            add_key(store, pem, *passwords, kind=kind)
    settings = site.trust | {"security.protocol": "SSL", "ssl.keystore.location": store}
    settings |= {"ssl.keystore.password": passwords[0]}
    both.log_in("SSL", settings | {"ssl.key.password": passwords[1]})
    if kind == "JKS":
        assert "ssl.key.password does not open it" in both.refuse("SSL", settings)
    wrong = settings | {"ssl.keystore.password": "wrong-s3cret"}
    assert "does not open with ssl.keystore.password" in both.refuse("SSL", wrong)


def test_a_keystore_with_no_key_for_this_cluster_shows_none(site, both, tmp_path):
    strangers = add_key(tmp_path / "a.jks", site.stranger.issue("a"), "trust-s3cret")
    for store in (site.truststore, strangers):
        keys = site.trust | {
            "ssl.keystore.location": store,
            "ssl.keystore.password": "trust-s3cret",
        }
        both.log_in("SASL_SSL", login("admin") | keys)
        both.refuse("SSL", keys | {"security.protocol": "SSL"}, code=(4, 5))


def test_escapes_in_a_jaas_option(site, both):
    # Doubled for the properties file. "\141" is "a", and "\63" is "3".
    both.log_in("SASL_SSL", login("admin", password=r"\\141\\dmin-s\\63cret") | site.trust)


def test_config_providers(site, both, tmp_path):
    (secrets := tmp_path / "secrets").mkdir()
    (secrets / "all.properties").write_text("pw=stale\n# new\npw = trust-s3cret\n")
    (secrets / "admin").write_text(PASSWORDS["admin"])
    settings = providers(file="File", dir="Directory", env="EnvVar") | site.trust
    settings |= login("admin", password=f"${{dir:{secrets}:admin}}")
    settings |= {"ssl.truststore.password": f"${{file:{secrets}/all.properties:pw}}"}
    settings |= {f"config.providers.{p}.param.allowed.paths": secrets for p in ("file", "dir")}
    both.log_in("SASL_SSL", settings)

    (tmp_path / "outside").write_text("pw=trust-s3cret\n")
    (secrets / "link").symlink_to(tmp_path / "outside")
    for path in ("../outside", "link"):
        outside = settings | {"ssl.truststore.password": f"${{file:{secrets}/{path}:pw}}"}
        assert "allowed.paths does not allow" in both.refuse("SASL_SSL", outside)
    vault = settings | {"config.providers.file.class": "com.example.VaultProvider"}
    assert "com.example.VaultProvider" in both.refuse("SASL_SSL", vault)

    env = {"KAFKA_PASSWORD": PASSWORDS["admin"]}
    settings |= login("admin", password="${env:KAFKA_PASSWORD}")
    pattern = "config.providers.env.param.allowlist.pattern"
    both.log_in("SASL_SSL", settings | {pattern: "^KAFKA_.*"}, env)
    assert "allowlist.pattern" in both.refuse("SASL_SSL", settings | {pattern: "KAFKA_"}, env)


def test_a_login_and_a_truststore_in_kafka_opts(site, both, tmp_path):
    (file := tmp_path / "jaas.conf").write_text(f"""
        // For ZooKeeper.
        Client {{ org.apache.zookeeper.server.auth.DigestLoginModule required username=zk; }};
        /* KafkaClient {{ old }}; */
        KafkaClient{{
          org.apache.kafka.common.security.plain.PlainLoginModule required
          username="${{kafka.user}}"  // from the command line
          password="{PASSWORDS["admin"]}";
        }};""")
    options = f"-Xmx200m -Djava.security.auth.login.config={file} -Dkafka.user=admin"
    options += f"\n -Djavax.net.ssl.trustStore={site.truststore}"
    env = {"KAFKA_OPTS": f"{options} -Djavax.net.ssl.trustStorePassword=trust-s3cret"}
    settings = {"security.protocol": "SASL_SSL", "sasl.mechanism": "PLAIN"}
    both.log_in("SASL_SSL", settings, env)

    # The file's own keys come first.
    assert "was refused" in both.refuse("SASL_SSL", login("admin", password="no"), env, code=4)
    assert "not trusted" in both.refuse("SASL_SSL", settings | site.stranger.stores(), env, code=4)
    env["KAFKA_OPTS"] += "-wrong"
    assert "javax.net.ssl.trustStorePassword" in both.ours("SASL_SSL", settings, env, 2).stderr


def test_a_delegation_token(site, both, tmp_path):
    admin = write_properties(tmp_path / "admin.properties", login("admin") | site.trust)
    made = java_tool(
        *("kafka-delegation-tokens.sh", "--create", "--max-life-time-period", -1),
        *("--bootstrap-server", site.addresses["SASL_SSL"][0], "--command-config", admin),
    )
    token, hmac = re.search(r"(?m)^(\S{22}) +(\S{80,})", made.stdout).groups()
    site.wait_for_brokers_to_catch_up()
    module = "org.apache.kafka.common.security.scram.ScramLoginModule"
    line = module_line(module, username=token, password=hmac, tokenauth="true")
    settings = login("admin", "SCRAM-SHA-256") | site.trust | {"sasl.jaas.config": line}
    both.log_in("SASL_SSL", settings)


def test_client_credentials_as_jaas_options(both, endpoint, watched):
    extensions = {"extension_logicalCluster": "lkc-1", "extension_identityPoolId": "pool a"}
    settings = oauth_login(endpoint.url, **CREDENTIALS, scope="kafka:admin", **extensions)
    both.log_in(watched.bootstrap, settings, {"KAFKA_OPTS": ALLOWED_URLS + endpoint.url})
    kafkas, ours = endpoint.calls
    assert ours.path == kafkas.path
    assert parse_qs(ours.body) == parse_qs(kafkas.body) and "scope=" in ours.body
    for header in ("authorization", "content-type", "accept", "host"):
        assert ours.headers[header] == kafkas.headers[header]
    sent = [bearer_fields(request.frame) for request in watched.sent(SASL_AUTHENTICATE)]
    assert len({fields.pop("auth") for fields in sent}) == 2
    assert all(each == {"logicalCluster": "lkc-1", "identityPoolId": "pool a"} for each in sent)


def test_client_credentials_as_keys_with_an_endpoint_behind_tls(site, both, cleanup):
    endpoint = TokenEndpoint(site.issuer.sign, site.stranger)
    cleanup.callback(endpoint.close)
    endpoint.accepted = f"{CLIENT_ID}:{quote_plus(CLIENT_SECRET)}"
    keys = site.trust | providers(env="EnvVar")
    keys |= {
        "sasl.oauthbearer.client.credentials.client.id": CLIENT_ID,
        "sasl.oauthbearer.client.credentials.client.secret": "${env:SECRET}",
        "sasl.oauthbearer.scope": "kafka",
        "sasl.oauthbearer.header.urlencode": "true",
    }
    env = {"KAFKA_OPTS": ALLOWED_URLS + endpoint.url, "SECRET": CLIENT_SECRET}
    options = site.trust | {"clientSecret": "overridden"}
    both.log_in("SASL_SSL", oauth_login(endpoint.url, "SASL_SSL", **options) | keys, env)
    assert {call.body for call in endpoint.calls} == {"grant_type=client_credentials&scope=kafka"}

    # The brokers' truststore is not the endpoint's.
    untrusting = (
        oauth_login(endpoint.url, "SASL_SSL") | keys | {"sasl.login.retry.backoff.max.ms": 100}
    )
    assert "inside sasl.jaas.config" in both.refuse("SASL_SSL", untrusting, env, code=4)
    assert len(endpoint.calls) == 2


def test_a_token_in_a_file_or_from_a_command(site, both, tmp_path):
    (file := tmp_path / "token").write_text(site.issuer.sign() + "\n")
    settings = oauth_login(url := f"file://{file}")
    both.log_in("OAUTH", settings, {"KAFKA_OPTS": ALLOWED_URLS + url})
    # Kafka's tool ignores the command, so one file serves both.
    command = {COMMAND_KEY: f"cat {file} && touch {tmp_path}/ran"}
    both.log_in("OAUTH", settings | command, {"KAFKA_OPTS": ALLOWED_URLS + url})
    assert (tmp_path / "ran").exists()

    file.write_text(token := site.issuer.sign(-3600))
    refusal = both.ours("OAUTH", settings, code=4).stderr
    assert "which expired at" in refusal and "invalid_token" in refusal and token not in refusal


def test_kafkas_unsigned_tokens(both):
    claims = {"unsecuredLoginStringClaim_sub": "admin", "unsecuredLoginListClaim_scope": "|a|b"}
    both.log_in("UNSIGNED", oauth_login(**claims, unsecuredLoginLifetimeSeconds=600))
    assert "invalid_token" in both.refuse("OAUTH", oauth_login(**claims), code=4)


def tools_with(settings, bootstrap, folder):
    file = write_properties(folder / "admin.properties", settings)
    return Client(bootstrap, {"REGENT_COMMAND_CONFIG": file, "XDG_STATE_HOME": folder})


def test_all_connections_share_a_token_however_slow_its_endpoint(site, endpoint, watched, tmp_path):
    # Longer than a broker gets for its greeting.
    endpoint.issue = lambda: time.sleep(3.5) or site.issuer.sign()
    tools = tools_with(oauth_login(endpoint.url, **CREDENTIALS), watched.bootstrap, tmp_path)
    assert tools.snapshot()["unreachable"] == []
    assert len(watched.sent(SASL_AUTHENTICATE)) >= 3 and len(endpoint.calls) == 1


def test_a_long_wait_outlives_its_tokens_and_an_outage(site, endpoint, watched, tmp_path):
    site.create_topic("moved", assignment=[[1]] * 3)
    for partition in range(3):
        site.produce("moved", ["x" * 1000] * 5000, partition)
    endpoint.issue = lambda: site.issuer.sign(8)
    # The first renewal fails, with all of its retries.
    endpoint.answer = lambda call: (
        (503, {}, {}) if 2 <= len(endpoint.calls) <= 5 else endpoint.grant(call)
    )
    moves = [{"topic": "moved", "partition": index, "replicas": [2]} for index in range(3)]
    tools_with(oauth_login(endpoint.url, **CREDENTIALS), watched.bootstrap, tmp_path).regent(
        *("reassign", "--execute", "--reassignment-json-file", "-", "--wait"),
        *("--throttle", "1MiB", "--max-concurrent", 1),
        stdin=json.dumps({"version": 1, "partitions": moves}),
    )
    assert [each["replicas"] for each in site.partitions("moved")] == [[2]] * 3
    expiries = collections.defaultdict(set)
    for request in watched.sent(SASL_AUTHENTICATE):
        claims = bearer_fields(request.frame)["auth"].split(".")[1]
        expiries[request.connection].add(json.loads(from_base64url(claims))["exp"])
    assert max(map(len, expiries.values())) >= 2, "no connection went on with a new token"
    assert min(map(min, expiries.values())) < time.time(), "the first token lasted"
