"""Checks result.json files against the published schema, and that the schema describes every field of theirs."""

import json
import sys
from pathlib import Path
from typing import Any

import jsonschema


def closed(part: dict[str, Any]) -> dict[str, Any]:
    return {**part, "additionalProperties": False} if "properties" in part else part


schema = json.loads((Path(__file__).parents[4] / "docs/result.schema.json").read_text(), object_hook=closed)
for name in sys.argv[1:]:
    jsonschema.validate(json.loads(Path(name).read_bytes()), schema)
