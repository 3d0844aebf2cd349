"""JSON Schemas of the specs, for editors. They allow the shorthand that `grader.specs` reads."""

import functools
import json
import operator
from pathlib import Path
from typing import Any

import msgspec

from grader.config import Config
from grader.kinds import KINDS
from grader.text import write_files


def schema_files() -> dict[str, bytes]:
    problem = functools.reduce(operator.or_, (kind.Spec for kind in KINDS.values()))
    return {
        f"schemas/{name}.json": json.dumps(_schema(shape), indent=1).encode() + b"\n"
        for name, shape in (("config", Config), ("problem", problem))
    }


def _schema(shape: Any) -> dict[str, Any]:
    schema = msgspec.json.schema(shape)
    schema.pop("discriminator", None)
    for definition in schema["$defs"].values():
        definition["properties"] = {
            name: _loosened(value)
            for name, value in definition["properties"].items()
            if not name.startswith("_")  # the grader fills those in
        }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _loosened(value: dict[str, Any]) -> dict[str, Any]:
    notes: dict[str, Any] = {name: value[name] for name in ("description", "default") if name in value}
    if "anyOf" in value:
        return {**notes, "anyOf": [_loosened(option) for option in value["anyOf"]]}
    if "$ref" in value:  # a lone scalar stands for the first field
        return {**notes, "anyOf": [{"$ref": value["$ref"]}, {"type": ["string", "number"]}]}
    if value.get("type") == "array":  # and one item for a list of one
        item = _loosened(value["items"])
        return {**notes, "anyOf": [{"type": "array", "items": item}, item]}
    if "additionalProperties" in value:
        return {**value, "additionalProperties": _loosened(value["additionalProperties"])}
    if value.get("type") == "number":  # YAML 1.1 takes 1e-6 for text
        return {**value, "type": ["number", "string"], "pattern": r"^[\d.eE+-]+$"}
    return notes if value.get("type") == "string" else value  # `expect: [1, 2]` is text to us


if __name__ == "__main__":
    write_files(Path(), schema_files())
