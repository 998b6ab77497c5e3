"""A Kafka client that lays out any request by the message definitions in Kafka's own jar."""

import functools
import io
import json
import re
import socket
import struct
import zipfile

from harness.wire import read_frame, text, write_frame
from java_tools import JARS

_NUMBERS = {"bool": "?", "int8": "b", "int16": "h", "int32": "i", "int64": "q", "float64": "d"}
NO_ID = bytes(16)


@functools.cache
def _spec(message):
    with zipfile.ZipFile(next(JARS.glob("kafka-clients-*.jar"))) as jar:
        source = jar.read(f"common/message/{message}.json").decode()
    return json.loads(re.sub(r"(?m)^\s*//.*$", "", source))


def _versions(span):
    if span == "none":
        return range(0)
    first, _, last = span.removesuffix("+").partition("-")
    return range(int(first), 1000 if span.endswith("+") else int(last or first) + 1)


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


class _Layout:
    """One version of one message. Structs are dicts, and fields that it lacks are passed over."""

    def __init__(self, message, version):
        self.spec, self.version = _spec(message), version
        self.flexible = version in _versions(self.spec["flexibleVersions"])

    def _fields(self, field):
        name = field["type"].removeprefix("[]")
        shared = (it for it in self.spec.get("commonStructs", []) if it["name"] == name)
        listed = (field if "fields" in field else next(shared))["fields"]
        return [each for each in listed if self.version in _versions(each["versions"])]

    def _length(self, length, code):
        return _varint(length + 1) if self.flexible else struct.pack(f">{code}", length)

    def write(self, value, field, kind=None):
        kind = kind or field["type"]
        if kind in _NUMBERS:
            return struct.pack(f">{_NUMBERS[kind]}", value)
        if kind == "uuid":
            return value
        if kind in ("string", "bytes", "records") or kind.startswith("[]"):
            code = "h" if kind == "string" else "i"
            if value is None:
                return self._length(-1, code)
            if kind.startswith("[]"):
                items = (self.write(item, field, kind[2:]) for item in value)
                return self._length(len(value), code) + b"".join(items)
            data = value.encode() if kind == "string" else value
            return self._length(len(data), code) + data
        if value is None:
            return b"\xff"
        fields = [each for each in self._fields(field) if "tag" not in each]
        parts = (self.write(value.get(it["name"], _default(it)), it) for it in fields)
        return b"".join(parts) + b"\0" * self.flexible

    def read(self, source, field, kind=None):
        def number(code):
            return struct.unpack(f">{code}", source.read(struct.calcsize(code)))[0]

        def varint():
            byte = number("B")
            return byte if byte < 128 else byte & 127 | varint() << 7

        kind = kind or field["type"]
        if kind in _NUMBERS:
            return number(_NUMBERS[kind])
        if kind in ("uuid", "uint16"):
            return source.read(16) if kind == "uuid" else number("H")
        if kind in ("string", "bytes", "records") or kind.startswith("[]"):
            length = varint() - 1 if self.flexible else number("h" if kind == "string" else "i")
            if length < 0:
                return None
            if kind.startswith("[]"):
                return [self.read(source, field, kind[2:]) for _ in range(length)]
            return source.read(length).decode() if kind == "string" else source.read(length)
        if kind == field["type"] and "nullableVersions" in field and number("b") < 0:
            return None
        fields = self._fields(field)
        value = {it["name"]: self.read(source, it) for it in fields if "tag" not in it}
        for _ in range(varint() if self.flexible else 0):
            tag, body = varint(), io.BytesIO(source.read(varint()))
            value |= {it["name"]: self.read(body, it) for it in fields if it.get("tag") == tag}
        return value


def _default(field):
    kind, given = field["type"], str(field.get("default", ""))
    if given == "null":
        return None
    if kind in _NUMBERS:
        return given == "true" if kind == "bool" else int(given or "0", 0)
    return {"uuid": NO_ID, "string": given, "bytes": b""}.get(kind, [])


class SpecClient:
    """One connection, logged in by PLAIN."""

    def __init__(self, address, user, password):
        host, port = address.split(":")
        self._socket = socket.create_connection((host, int(port)), timeout=60)
        self.served = {it["ApiKey"]: it for it in self.ask("ApiVersions", 0)["ApiKeys"]}
        self.ask("SaslHandshake", 1, Mechanism="PLAIN")
        token = f"\0{user}\0{password}".encode()
        assert self.ask("SaslAuthenticate", 1, AuthBytes=token)["ErrorCode"] == 0

    def close(self):
        self._socket.close()

    @staticmethod
    def key_of(api):
        return _spec(f"{api}Request")["apiKey"]

    def versions(self, api):
        served = self.served[self.key_of(api)]
        offered = range(served["MinVersion"], served["MaxVersion"] + 1)
        return set(offered) & set(_versions(_spec(f"{api}Request")["validVersions"]))

    def ask(self, api, version, **fields):
        request, response = _Layout(f"{api}Request", version), _Layout(f"{api}Response", version)
        head = struct.pack(">hhi", self.key_of(api), version, 1) + text("spec")
        body = request.write(fields, request.spec)
        write_frame(self._socket, head + b"\0" * request.flexible + body)
        source = io.BytesIO(read_frame(self._socket)[4 + response.flexible :])
        answer = response.read(source, response.spec)
        assert not source.read(), f"{api} {version} has bytes left over"
        return answer
