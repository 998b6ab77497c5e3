"""Certificates, users and client files for brokers that let in only who belongs."""

import ssl
from pathlib import Path

from harness import programs

PASSWORDS = {
    "broker": "broker-s3cret",
    "admin": "admin-s3cret",
    "viewer": "viewer-s3cret",
    "app": "app, s3cret=é",
}
MECHANISMS = ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]
_MODULES = "org.apache.kafka.common.security"


class Authority:
    """A certificate authority of the test's own, in `folder`. With a `parent` it is no root."""

    def __init__(self, folder, days=365, name="authority", parent=None):
        self.dir = Path(folder)
        self.dir.mkdir(parents=True)
        signing = ["-CA", parent.certificate, "-CAkey", parent._key] if parent else []
        usage = ["-addext", "keyUsage=keyCertSign"]
        self.certificate, self._key = self._make(name, days, *signing, *usage)
        self._chain = self.certificate.read_text() if parent else ""

    def issue(self, name, hosts="IP:127.0.0.1", days=365):
        """A PEM file with the key and certificate of CN=`name`."""
        signing = ["-CA", self.certificate, "-CAkey", self._key]
        extensions = ["-addext", f"subjectAltName={hosts}", "-addext", "basicConstraints=CA:FALSE"]
        certificate, key = self._make(name, days, *signing, *extensions)
        both = self.dir / f"{name}.pem"
        both.write_text(key.read_text() + certificate.read_text() + self._chain)
        return both

    def context(self, own=None):
        context = ssl.create_default_context(cafile=self.certificate)
        if own:
            context.load_cert_chain(own)
        return context

    def serve(self, listener):
        """Puts TLS on a listening socket."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.issue("server"))
        return context.wrap_socket(listener, server_side=True)

    def stores(self, own=None):
        """Kafka's keys for trusting this authority, and for showing the PEM file `own`."""
        trust = {"ssl.truststore.type": "PEM", "ssl.truststore.location": self.certificate}
        return trust | ({"ssl.keystore.type": "PEM", "ssl.keystore.location": own} if own else {})

    def _make(self, name, days, *words):
        certificate, key = self.dir / f"{name}.crt", self.dir / f"{name}.key"
        programs.run(
            *("openssl", "req", "-x509", "-noenc", "-days", days, "-subj", f"/CN={name}"),
            *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
            *("-out", certificate, "-keyout", key, *words),
        )
        return certificate, key


def keytool(*words):
    return programs.run("keytool", "-J-XX:TieredStopAtLevel=1", "-noprompt", *words)


def add_key(store, pem, password, key_password=None, kind="JKS"):
    """Adds the key and certificates in a PEM file to a Java keystore, named after the file."""
    bundle, alias = pem.with_suffix(".p12"), pem.stem
    export = ["-export", "-in", pem, "-name", alias, "-out", bundle]
    programs.run("openssl", "pkcs12", *export, "-passout", "pass:transit")
    keytool(
        *("-importkeystore", "-srckeystore", bundle, "-srcstorepass", "transit", "-alias", alias),
        *("-destkeystore", store, "-deststoretype", kind, "-deststorepass", password),
        *("-destkeypass", key_password or password),
    )
    return store


def add_trust(store, certificate, password, kind="JKS"):
    """Adds a certificate to a Java truststore, named after its folder."""
    keytool(
        *("-importcert", "-file", certificate, "-alias", certificate.parent.name),
        *("-keystore", store, "-storetype", kind, "-storepass", password),
    )
    return store


def providers(**classes):
    """Declares Kafka's config providers, as in providers(env="EnvVar")."""
    package = "org.apache.kafka.common.config.provider"
    return {"config.providers": ",".join(classes)} | {
        f"config.providers.{name}.class": f"{package}.{kind}ConfigProvider"
        for name, kind in classes.items()
    }


def jaas(user, mechanism="PLAIN", password=None, others=()):
    module = "plain.PlainLoginModule" if mechanism == "PLAIN" else "scram.ScramLoginModule"
    options = {"username": user, "password": password or PASSWORDS[user]}
    options |= {f"user_{other}": PASSWORDS[other] for other in others}
    listed = " ".join(f'{key}="{value}"' for key, value in options.items())
    return f"{_MODULES}.{module} required {listed};"


def sasl_broker_settings(user="broker", protocol="sasl_ssl"):
    """Besides the listener and its stores."""
    return {
        "sasl.enabled.mechanisms": ",".join(MECHANISMS),
        "sasl.mechanism.inter.broker.protocol": "SCRAM-SHA-512",
        f"listener.name.{protocol}.plain.sasl.jaas.config": jaas(user, others=PASSWORDS),
        "super.users": "User:admin",
        "regent.readonly.users": "User:viewer",
    }


def login(user, mechanism="PLAIN", password=None, protocol="SASL_SSL"):
    return {
        "security.protocol": protocol,
        "sasl.mechanism": mechanism,
        "sasl.jaas.config": jaas(user, mechanism, password),
    }


def write_properties(path, settings):
    """In ASCII, since Java reads such a file as Latin-1."""
    text = "".join(f"{key}={value}\n" for key, value in settings.items())
    path.write_text("".join(c if c.isascii() else f"\\u{ord(c):04x}" for c in text))
    return path
