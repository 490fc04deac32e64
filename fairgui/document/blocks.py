"""The pieces of a view or a report. All text is plain: nothing here is ever read as markup."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairgui.document.charts import Chart, Key
from fairgui.document.palette import Colour


@dataclass(frozen=True)
class Heading:
    text: str
    # 1 stands directly under a report's section, or a view's title.
    level: int = 1


@dataclass(frozen=True)
class Lead:
    """The sentence that a view opens with."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Notice:
    """Something that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Badge:
    """A few coloured words. The words carry the meaning. In a table, small print may follow."""

    text: str
    colour: Colour

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Action:
    """A button on screen, and nothing on the page. Clicking it hands over `value`."""

    label: str
    value: object


@dataclass(frozen=True)
class Finding:
    badge: Badge
    title: str
    text: str
    remedy: Action | None = None


Cell = str | Badge


@dataclass(frozen=True)
class Grid:
    """A table. A line break in a cell starts a smaller second line, for counts or an interval."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    # This many columns on the left hold words, and the rest hold figures.
    word_columns: int = 1


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Figure:
    """Charts side by side. `height` is that of the plotting area, in points."""

    title: str
    charts: Sequence[Chart]
    height: float
    legend: Sequence[Key] = ()
    note: str = ""
    # The most points that one chart should be wide, where its shape matters.
    widest: float = 2000

    def shows_y_labels(self, position: int) -> bool:
        return position == 0 or self.charts[position].y != self.charts[0].y


@dataclass(frozen=True)
class Listing:
    """Text whose lines and indents matter."""

    text: str


@dataclass(frozen=True)
class Signature:
    name: str


Block = (
    Heading
    | Lead
    | Paragraph
    | Notice
    | Bullets
    | Finding
    | Grid
    | Facts
    | Figure
    | Listing
    | Signature
)


@dataclass(frozen=True)
class View:
    title: str
    blocks: Sequence[Block]
    # Shown under the blocks on screen. A report moves them to its appendix.
    details: Sequence[Block] = ()
    how_to_read: Sequence[str] = ()
    # False for a view that only says why it cannot be shown.
    applies: bool = True


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    starts_page: bool = False
    # Whether the contents page lists its headings too.
    lists_headings: bool = False


@dataclass(frozen=True)
class Document:
    title: str
    sections: Sequence[Section]
    # With no cover, there is no contents page either.
    cover: Facts | None = None
    author: str = ""
    draft: bool = False
    paper: str = "a4"
    logo: bytes = b""


def standing_alone(view: View) -> Document:
    blocks = [*view.blocks, *view.details, Heading("How to read this"), Bullets(view.how_to_read)]
    return Document(view.title, [Section(view.title, blocks)])
