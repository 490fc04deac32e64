"""A document as JSON, so that a project shows its report with or without its data."""

import base64
import math
from dataclasses import fields
from numbers import Real
from typing import Any

import msgspec
import numpy as np

from fairgui.document import blocks, charts

# These names, and the fields of each kind, are part of the project format.
_KINDS: dict[str, Any] = {
    "document": blocks.Document,
    "section": blocks.Section,
    "heading": blocks.Heading,
    "lead": blocks.Lead,
    "paragraph": blocks.Paragraph,
    "notice": blocks.Notice,
    "bullets": blocks.Bullets,
    "badge": blocks.Badge,
    "finding": blocks.Finding,
    "table": blocks.Grid,
    "facts": blocks.Facts,
    "figure": blocks.Figure,
    "listing": blocks.Listing,
    "signature": blocks.Signature,
    "chart": charts.Chart,
    "axis": charts.Axis,
    "key": charts.Key,
    "rectangle": charts.Rect,
    "line": charts.Line,
    "points": charts.Points,
    "text": charts.Text,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}
_ONLY_ON_SCREEN = ("action", "remedy")
_FIELDS = {
    kind: [each.name for each in fields(kind) if each.name not in _ONLY_ON_SCREEN]
    for kind in _NAMES
}


def document_json(document: blocks.Document) -> bytes:
    return msgspec.json.encode(_plain(document))


def document_from(content: bytes) -> blocks.Document:
    return _rebuilt(msgspec.json.decode(content))


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | bool | int):
        return value
    if isinstance(value, Real | np.bool_):
        number = float(value)
        return number if math.isfinite(number) else {"kind": "number", "text": str(number)}
    if isinstance(value, bytes):
        return {"kind": "bytes", "text": base64.b64encode(value).decode()}
    if kind := _NAMES.get(type(value)):
        return {"kind": kind} | {
            name: _plain(getattr(value, name)) for name in _FIELDS[type(value)]
        }
    return [_plain(each) for each in value]


def _rebuilt(value: Any) -> Any:
    if isinstance(value, list):
        return [_rebuilt(each) for each in value]
    if not isinstance(value, dict):
        return value
    kind = value.pop("kind")
    if kind in ("number", "bytes"):
        return float(value["text"]) if kind == "number" else base64.b64decode(value["text"])
    return _KINDS[kind](**{name: _rebuilt(each) for name, each in value.items()})
