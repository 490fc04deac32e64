"""The glossary's entries for the terms that a report uses, since its reader has no Help menu."""

import re
from collections.abc import Iterable, Iterator

from fairgui.core.manual import terms_in
from fairgui.document.blocks import Block, Facts, Figure, Finding, Grid, Lead, Notice, Paragraph


def terms_used(blocks: Iterable[Block]) -> Facts:
    entries = terms_in(" ".join(text for block in blocks for text in _texts(block)))
    return Facts([(name, _plain(entry.text)) for name, entry in entries.items()])


def _texts(block: Block) -> Iterator[str]:
    if isinstance(block, Lead | Paragraph | Notice | Finding):
        yield block.text
    if isinstance(block, Finding):
        yield from (block.badge.text, block.title)
    if isinstance(block, Figure | Grid):
        yield from (block.title, block.note)
    if isinstance(block, Grid):
        yield from block.header


def _plain(markdown: str) -> str:
    return " ".join(re.sub(r"\[(.+?)\]\(.+?\)", r"\1", markdown).split())
