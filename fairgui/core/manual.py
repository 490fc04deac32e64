"""The pages in docs/, as the guide inside the app finds and searches them."""

import re
from dataclasses import dataclass
from functools import cache

from fairgui.core.resources import manual_folder

CONTENTS = "README.md"
GLOSSARY = "glossary.md"


@dataclass(frozen=True)
class Passage:
    page: str
    page_title: str
    heading: str
    text: str

    @property
    def link(self) -> str:
        return f"{self.page}#{anchor(self.heading)}"


def anchor(heading: str) -> str:
    """As code-hosting sites make them, so that one link works there and here."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def markdown(page: str) -> str:
    return (manual_folder() / page).read_text(encoding="utf-8")


@cache
def pages() -> dict[str, str]:
    """Each page's file and title, in the order of the contents page."""
    return {
        page: title for title, page in re.findall(r"\[(.+?)\]\((\w+\.md)\)", markdown(CONTENTS))
    }


@cache
def passages() -> list[Passage]:
    found = []
    for page, title in pages().items():
        _, *parts = re.split(r"^#+ (.+)$", markdown(page), flags=re.MULTILINE)
        found += [Passage(page, title, *pair) for pair in zip(parts[::2], parts[1::2], strict=True)]
    return found


def search(query: str) -> list[Passage]:
    """The passages that hold every word. Those with more of them in their heading come first."""
    words = query.casefold().split()
    found = [
        each
        for each in passages()
        if all(word in f"{each.heading} {each.text}".casefold() for word in words)
    ]
    return sorted(found, key=lambda each: -sum(word in each.heading.casefold() for word in words))


@cache
def _terms() -> dict[str, Passage]:
    """A glossary heading lists a term's names, with commas between them."""
    _, *entries = (each for each in passages() if each.page == GLOSSARY)
    return {name.casefold(): entry for entry in entries for name in entry.heading.split(", ")}


def terms_in(text: str) -> dict[str, Passage]:
    """The glossary's entries for a text, each under the first of its names that the text uses."""
    names = "|".join(map(re.escape, sorted(_terms(), key=len, reverse=True)))
    found: dict[Passage, str] = {}
    for name in re.findall(rf"\b({names})s?\b", text.casefold()):
        entry = _terms()[name]
        found.setdefault(entry, next(n for n in entry.heading.split(", ") if n.casefold() == name))
    in_order = sorted(found.items(), key=lambda pair: pair[1].casefold())
    return {name[0].upper() + name[1:] if name[1:] else name: entry for entry, name in in_order}
