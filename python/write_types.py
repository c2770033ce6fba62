"""Writes src/kankei/types.py from the schemas of api/openapi.json."""

import json
import textwrap
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

HERE = Path(__file__).resolve().parent
SPECIFICATION = HERE.parent / "api" / "openapi.json"
TYPES = HERE / "src" / "kankei" / "types.py"
HEADER = '''"""The server's answers and settings, as `write_types.py` reads them in the API."""

# ruff: noqa: E501
# fmt: off
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

Json: TypeAlias = Any'''
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}


class Module:
    """Definitions, each after those that it uses."""

    def __init__(self, schemas: dict[str, Schema]) -> None:
        self.schemas = schemas
        self.definitions: dict[str, str] = {}

    def define(self, name: str) -> str:
        if name not in self.definitions:
            schema = self.schemas[name]
            if "properties" in schema or "allOf" in schema:
                self.definitions[name] = self.record(name, schema)
            else:
                alias = f"{name}: TypeAlias = {self.annotation(schema)}"
                self.definitions[name] = "\n".join([alias, *docstring(schema)])
        return name

    def record(self, name: str, schema: Schema) -> str:
        parts = schema.get("allOf", [schema])
        bases = [self.annotation(part) for part in parts if "$ref" in part] or ["TypedDict"]
        lines = docstring(schema)
        for part in parts:
            for key, field in part.get("properties", {}).items():
                kind = self.annotation(field)
                kind = kind if key in part.get("required", []) else f"NotRequired[{kind}]"
                lines += [f"{key}: {kind}", *docstring(field)]
        return f"class {name}({', '.join(bases)}):\n" + textwrap.indent("\n".join(lines), "    ")

    def annotation(self, schema: Schema) -> str:
        match schema:
            case {"$ref": reference}:
                return self.define(reference.rpartition("/")[2])
            case {"oneOf": choices}:
                return " | ".join(sorted(map(self.annotation, choices), key="None".__eq__))
            case {"enum": values}:
                return f"Literal{json.dumps(values)}"
            case {"type": [*kinds]}:
                return self.annotation({"oneOf": [schema | {"type": kind} for kind in kinds]})
            case {"type": "array"}:
                return f"list[{self.annotation(schema.get('items') or {})}]"
            case {"type": "object"}:
                return f"dict[str, {self.annotation(schema.get('additionalProperties') or {})}]"
            case {"type": kind}:
                return SCALARS[kind]
        return "Json"


def docstring(schema: Schema) -> list[str]:
    text = " ".join(schema.get("description", "").split())
    return textwrap.wrap(f'""{json.dumps(text, ensure_ascii=False)}""', 96) if text else []


def source() -> str:
    module = Module(json.loads(SPECIFICATION.read_bytes())["components"]["schemas"])
    for name in module.schemas:
        module.define(name)
    return "\n\n\n".join([HEADER, *module.definitions.values()]) + "\n"


if __name__ == "__main__":
    TYPES.write_text(source(), encoding="utf-8")
