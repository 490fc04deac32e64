"""Reading what FairGUI has stored as JSON, with a plain message for whatever is wrong with it."""

from pathlib import Path
from typing import Any

import msgspec

from fairgui.core.errors import UserError

FORMAT_VERSION = 1


def json_of(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def read_json(path: Path, kind: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=dict)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise UserError(
            f"“{path}” cannot be read as a {kind}: {getattr(error, 'strerror', error)}.",
            f"Choose a {kind} that FairGUI saved.",
        ) from error


def decoded[Stored](fields: dict[str, Any], shape: type[Stored], name: str, kind: str) -> Stored:
    if fields.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise UserError(
            f"“{name}” is not a {kind}, or comes from a newer version of FairGUI.",
            "Choose another file, or update FairGUI.",
        )
    return converted(fields, shape, f"The {kind} “{name}” has a mistake")


def converted[Stored](fields: Any, shape: type[Stored], problem: str) -> Stored:
    try:
        return msgspec.convert(fields, shape)
    except msgspec.ValidationError as error:
        detail = str(error).replace("`", "").replace("$.", "")
        raise UserError(f"{problem} ({detail}).", "Correct it and try again.") from error
