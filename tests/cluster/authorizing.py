"""A guarded cluster of Regent's with every role, and plain calls to its admin API."""

import base64
import contextlib
import hashlib
import http.client
import json

from guarded import USERS, GuardedCluster, password_of
from harness.security import write_properties


def acl(user, operation, kind="cluster", name="kafka-cluster", permission="allow"):
    """A name that ends in a dash is a prefix."""
    return {
        "principal": f"User:{user}",
        "operation": operation,
        "resource_type": kind,
        "name": name,
        "pattern_type": "prefixed" if name.endswith("-") else "literal",
        "host": "*",
        "permission": permission,
    }


def salted(user, password, bits=256, iterations=4096):
    salt = f"salt of {user}".encode()
    stretched = hashlib.pbkdf2_hmac(f"sha{bits}", password.encode(), salt, iterations)
    return {
        "user": user,
        "mechanism": f"scram_sha_{bits}",
        "iterations": iterations,
        "salt": base64.b64encode(salt).decode(),
        "salted_password": base64.b64encode(stretched).decode(),
    }


class AuthorizingCluster(GuardedCluster):
    """admin and root are super users, and viewer is read-only. root has no password at first."""

    def __init__(self, folder, brokers=1, settings=None):
        roles = {"super.users": "User:admin;User:root", "regent.readonly.users": "User:viewer"}
        super().__init__(folder, brokers, roles | (settings or {}), (*USERS, "viewer"))
        self.admin = self.acting_as("admin")

    def configure(self, settings, *brokers):
        """Changes the files of these brokers, or of all. None removes a key."""
        for broker in brokers or self.brokers:
            path = self.brokers[broker].properties
            lines = dict(line.split("=", 1) for line in path.read_text().splitlines()) | settings
            write_properties(path, {key: it for key, it in lines.items() if it is not None})

    def http(self, user, path, body=None, password=None, broker=1):
        """(status, text) from the admin API. With a body it is a POST."""
        pair = f"{user}:{password or password_of(user)}".encode()
        headers = {
            "Authorization": f"Basic {base64.b64encode(pair).decode()}",
            "Content-Type": "application/json",
        }
        address = self.brokers[broker].admin_url.removeprefix("http://")
        with contextlib.closing(http.client.HTTPConnection(address, timeout=60)) as link:
            sent = None if body is None else json.dumps(body)
            link.request("GET" if body is None else "POST", path, sent, headers)
            response = link.getresponse()
            return response.status, response.read().decode()

    def ask(self, path, body=None, user="admin", **options):
        """The JSON of a request that must succeed."""
        status, text = self.http(user, path, body, **options)
        assert status == 200, text
        return json.loads(text)

    def grant(self, *acls, **options):
        return self.ask("/v1/acls/alter", {"add": acls}, **options)

    def revoke_all(self):
        self.ask("/v1/acls/alter", {"remove": self.ask("/v1/acls/list", {})["acls"]})
