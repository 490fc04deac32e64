"""The kinds of file that a document can be written as."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from fairgui.core.files import write_files
from fairgui.core.jobs import Progress
from fairgui.document.blocks import Document
from fairgui.export.pdf import pdf_bytes


@dataclass(frozen=True)
class Format:
    key: str
    name: str
    write: Callable[[Document, Progress], bytes]

    def save(
        self, document: Document, path: Path, protect: Iterable[Path], progress: Progress
    ) -> None:
        content = self.write(document, progress)
        progress.check()
        write_files(path.parent, {path.name: content}, protect=protect)


# Most audits need neither library, so each is imported when it is asked for.
def _word(document: Document, progress: Progress) -> bytes:
    from fairgui.export.word import word_bytes

    return word_bytes(document, progress)


def _workbook(document: Document, progress: Progress) -> bytes:
    from fairgui.export.workbook import workbook_bytes

    return workbook_bytes(document, progress)


PDF = Format("pdf", "PDF", pdf_bytes)
FORMATS = (PDF, Format("docx", "Word", _word), Format("xlsx", "Excel", _workbook))
