"""The OpenAPI description, laid out for a page that needs no script."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from annotate.api.schema import openapi

Shape = dict[str, Any]
LIMITS = {
    "minimum": "from {}",
    "maximum": "up to {}",
    "maxLength": "up to {} characters",
    "maxItems": "up to {} of them",
    "default": "default {}",
}
# The size of the database's smallest integers.
NO_REAL_LIMIT = 2**15 - 1


@dataclass
class Field:
    name: str
    kind: str
    is_required: bool
    description: str


@dataclass
class Operation:
    method: str
    path: str
    summary: str
    description: str
    parameters: list[Field]
    sent_as: str
    sent: list[Field]
    status: str
    returned: list[Field]


def sections() -> dict[str, list[Operation]]:
    found: dict[str, list[Operation]] = {}
    for path, operations in openapi()["paths"].items():
        for method, operation in operations.items():
            found.setdefault(operation["tags"][0], []).append(_operation(path, method, operation))
    return found


def _operation(path: str, method: str, operation: Shape) -> Operation:
    bodies: dict[str, Shape] = operation.get("requestBody", {}).get("content", {})
    sent_as = next(iter(bodies), "")
    status, response = next(iter(operation["responses"].items()))
    returned = response.get("content", {}).get("application/json", {})
    return Operation(
        method=method.upper(),
        path=path,
        summary=operation["summary"],
        description=operation.get("description", ""),
        parameters=[
            Field(each["name"], _kind(each["schema"]), False, each.get("description", ""))
            for each in operation.get("parameters", [])
            if each["in"] == "query" or "enum" in each["schema"]
        ],
        sent_as=sent_as,
        sent=list(_fields(bodies.get(sent_as, {}).get("schema", {}))),
        status=status,
        returned=list(_fields(returned.get("schema", {}))),
    )


def _fields(shape: Shape, prefix: str = "") -> Iterator[Field]:
    shape = _resolved(shape)
    if "items" in shape:
        yield from _fields(shape["items"], f"{prefix.removesuffix('.')}[].")
    for name, inner in shape.get("properties", {}).items():
        is_required = name in shape.get("required", ())
        yield Field(prefix + name, _kind(inner), is_required, inner.get("description", ""))
        yield from _fields(inner, f"{prefix}{name}.")


def _kind(shape: Shape) -> str:
    shape = _resolved(shape)
    kind = " | ".join(map(str, shape.get("enum", ()))) or shape.get("type", "any")
    if kind == "array":
        kind = f"list of {_kind(shape['items'])}"
    elif shape.get("format") in ("binary", "date-time"):
        kind = "file" if shape["format"] == "binary" else "time"
    limits = [
        words.format(value)
        for limit, words in LIMITS.items()
        if (value := shape.get(limit)) and not (isinstance(value, int) and value >= NO_REAL_LIMIT)
    ]
    return ", ".join([kind + (" or null" if shape.get("nullable") else ""), *limits])


def _resolved(shape: Shape) -> Shape:
    if reference := shape.get("allOf", [shape])[0].get("$ref"):
        named: Shape = openapi()["components"]["schemas"][reference.rpartition("/")[2]]
        return named | shape
    return shape
