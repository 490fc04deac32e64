"""Reading a project file, finding its data, and bringing its audit back."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from fairgui.audit.plan import Plan, load_plan
from fairgui.audit.results import Results
from fairgui.audit.runner import Audit
from fairgui.audit.stored import decoded
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.limits import check_bytes
from fairgui.data.reading import read_table, sha256_of
from fairgui.data.source import Data, Pasted
from fairgui.document.blocks import Document
from fairgui.project.arrays import unpacked
from fairgui.project.documents import document_from
from fairgui.project.fitted import Fitted, restore
from fairgui.project.manifest import SUFFIX, DataFile, Manifest, local

_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError),
    *(msgspec.DecodeError, pa.ArrowException, LookupError, TypeError, ValueError, AttributeError),
)


class DataNotFound(UserError):
    def __init__(self, file: DataFile, *, has_changed: bool) -> None:
        problem = (
            f"“{file.name}” has changed since this project was saved, so its results are not of "
            "that file."
            if has_changed
            else f"The data file “{file.name}” is not where it was."
        )
        super().__init__(problem, "Find the file that was audited.")


@dataclass(frozen=True, eq=False)
class Project:
    path: Path
    manifest: Manifest
    stamp: int
    # Embedded files are unpacked into a private folder, which goes when this does.
    _unpacked: list[tempfile.TemporaryDirectory[str]] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> Project:
        with _archive(path) as archive:
            check_bytes(path.name, max(each.file_size for each in archive.infolist()), packed=True)
            fields = msgspec.json.decode(archive.read("project.json"), type=dict)
            manifest = decoded(fields, Manifest, path.name, "project")
            return cls(path, manifest, archive.getinfo("project.json").CRC)

    def member(self, name: str) -> bytes:
        with _archive(self.path) as archive:
            return archive.read(name)

    def documents(self) -> tuple[Document, Document]:
        """The report as it was laid out, and the same with every section."""
        with _archive(self.path) as archive:
            report = document_from(archive.read("report.json"))
            if "results.json" not in archive.namelist():
                return report, report
            return report, document_from(archive.read("results.json"))

    def new_audit(
        self, progress: Progress, offered: Sequence[Path] = (), only: Sequence[str] | None = None
    ) -> Audit:
        """On the very bytes that were audited, with nothing trained. `offered` are tried first."""
        plan, files = self.manifest.plan, self.manifest.files
        data, *joined = (self._found(at, offered, progress) for at in range(len(files)))
        join = plan.preparation.join
        second = {join.file: (joined[0], files[1].name)} if join else {}
        audit = Audit(
            replace(read_table(data, plan.reading, progress, only), known_as=files[0].name), second
        )
        table = audit.table(plan.preparation, progress)
        read = table.sha256, table.joined.sha256 if table.joined else ""
        for file, sha256 in zip(files, read, strict=False):
            if sha256 != file.sha256:
                raise DataNotFound(file, has_changed=True)
        return audit

    def resume(self, progress: Progress, offered: Sequence[Path] = ()) -> tuple[Audit, Results]:
        audit, plan = self.new_audit(progress, offered), self.manifest.plan
        restore(fitted := self.fitted(), audit, plan, progress)
        if fitted.models or fitted.alternatives:
            audit.fitted_with = self.manifest.versions
        return audit, replace(audit.results(plan, progress), history=self.manifest.history)

    def predictions(self) -> pa.Table:
        with _archive(self.path) as archive:
            return pq.ParquetFile(pa.BufferReader(archive.read("predictions.parquet"))).read()

    def fitted(self) -> Fitted:
        with _archive(self.path) as archive:
            return unpacked(archive.read, "fitted", Fitted)

    def homes(self, audit: Audit) -> dict[str, tuple[str, ...]]:
        """For each file that was read from an unpacked copy, where its original was."""
        copies = {Path(folder.name) for folder in self._unpacked}
        table = audit.table(self.manifest.plan.preparation, Progress())
        pairs = zip(self.manifest.files, table.files, strict=False)
        return {file.sha256: file.paths for file, path in pairs if path.parent in copies}

    def _found(self, at: int, offered: Sequence[Path], progress: Progress) -> Data:
        file, folder = self.manifest.files[at], self.path.parent
        if file.is_pasted:
            return Pasted(_base_name(file), self.member(f"data/{at}"))
        if file.is_embedded:
            return self._unpack(self.path, at, file)
        beside = [*offered, *(path.parent / _base_name(file) for path in offered)]
        usual = [*(folder / name for name in local(file.paths)), folder / _base_name(file)]
        present = [path for path in dict.fromkeys((*beside, *usual)) if _is_file(path)]
        for path in present:
            with suppress(OSError):
                if sha256_of(path, progress) == file.sha256:
                    return path
        with suppress(UserError):
            origin = Project.read(Path(self.manifest.origin))
            for place, other in enumerate(origin.manifest.files):
                if other.is_embedded and other.sha256 == file.sha256:
                    return self._unpack(origin.path, place, file)
        raise DataNotFound(file, has_changed=any(path.name == file.name for path in present))

    def _unpack(self, project: Path, at: int, file: DataFile) -> Path:
        self._unpacked.append(tempfile.TemporaryDirectory(prefix="fairgui-"))
        copy = Path(self._unpacked[-1].name, _base_name(file))
        with (
            _archive(project) as archive,
            archive.open(f"data/{at}") as source,
            copy.open("wb") as target,
        ):
            shutil.copyfileobj(source, target)
        return copy


def _base_name(file: DataFile) -> str:
    """A name from a project must not lead out of the folder that it is put in."""
    return PureWindowsPath(file.name).name.strip(".") or "data"


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError, ValueError:
        return False


@contextmanager
def _archive(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except OSError as error:
        problem = f"“{path.name}” cannot be opened: {error.strerror or 'it is damaged'}."
        raise UserError(problem, "Check the file, and that the disk has free space.") from error
    except _SIGNS_OF_DAMAGE as error:
        raise UserError(
            f"“{path.name}” is damaged, or is not a FairGUI project. It has not been changed.",
            "Open a backup of it, or ask for another copy.",
        ) from error


def stamp_of(path: Path) -> int | None:
    """Differs after any save of the project. None is a file that is gone, or is no project."""
    with suppress(UserError), _archive(path) as archive:
        return archive.getinfo("project.json").CRC
    return None


def plan_in(path: Path) -> Plan:
    """From a project, or from a plan's own file."""
    return Project.read(path).manifest.plan if path.suffix.lower() == SUFFIX else load_plan(path)
