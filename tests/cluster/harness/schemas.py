import functools
import json

import jsonschema

from harness.programs import ROOT

SCHEMAS = ROOT / "schemas"


def validate(document, name):
    """Checks a document against schemas/NAME.schema.json, or a "FILE#/pointer", and returns it."""
    reference = name if ".json" in name else f"{name}.schema.json"
    resolver = jsonschema.RefResolver(
        f"{SCHEMAS.as_uri()}/", {}, store=_documents(), handlers=dict(http=_never, https=_never)
    )
    jsonschema.Draft202012Validator({"$ref": reference}, resolver=resolver).validate(document)
    return document


def has_schema(name):
    return (SCHEMAS / f"{name}.schema.json").exists()


@functools.cache
def _documents():
    documents = {path.as_uri(): json.loads(path.read_text()) for path in SCHEMAS.glob("*.json")}
    return documents | {each["$id"]: each for each in documents.values() if "$id" in each}


def _never(uri):
    raise AssertionError(f"a schema refers to {uri}, which is not in schemas/")
