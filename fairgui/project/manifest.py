"""project.json: what a project is of, and how it was made."""

from collections.abc import Iterable
from pathlib import PureWindowsPath

from msgspec import Struct

from fairgui.audit.amendments import Amendment
from fairgui.audit.earlier import Earlier
from fairgui.audit.plan import Plan
from fairgui.audit.stored import FORMAT_VERSION

SUFFIX = ".fairgui"


class DataFile(Struct, frozen=True):
    name: str
    sha256: str
    # Where it was: from the project's folder, and in full.
    paths: tuple[str, ...] = ()
    is_embedded: bool = False
    # Pasted or typed cells are in no file, so they are always embedded.
    is_pasted: bool = False


def local(paths: Iterable[str]) -> list[str]:
    """Looking up a path on another computer would use the network."""
    return [path for path in paths if not PureWindowsPath(path).drive.startswith("\\\\")]


class Manifest(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    saved: str
    versions: dict[str, str]
    plan: Plan
    # The data file, and then any that is joined to it.
    files: tuple[DataFile, ...]
    history: tuple[Amendment, ...]
    counts: Earlier
    # Whether all the work that the plan asks for had finished.
    is_complete: bool
    # The command reads only some columns of a large file, and its data checks cover only those.
    columns_read: tuple[str, ...] | None = None
    # An autosaved copy has no report or tables, and names the project that it stands in for.
    has_record: bool
    origin: str = ""
    origin_embeds_data: bool = False
    origin_stamp: int | None = None
