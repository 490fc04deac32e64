"""When two spellings are the same value, and the order in which labels are listed."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

# Match keys of the cells that mean "no value" in a decision, score, outcome or number.
MISSING_MARKS = frozenset(
    {
        "",
        "n/a",
        "na",
        "n.a",
        "#n/a",
        "nan",
        "null",
        "#div/0!",
        "#value!",
        "#ref!",
        "#num!",
        "-",
        "--",
        "–",
        "—",
        ".",
        "?",
    }
)


def matching(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, pattern)


def _replaced(cells: pa.Array, suspects: str, *replacements: tuple[str, str]) -> pa.Array:
    """Searching is far quicker than replacing, and few cells need anything replaced."""
    chosen = matching(cells, suspects)
    changed = cells.filter(chosen)
    for pattern, replacement in replacements:
        changed = pc.replace_substring_regex(changed, pattern, replacement)
    return pc.replace_with_mask(cells, chosen, changed) if len(changed) else cells


def tidy(cells: pa.Array) -> pa.Array:
    """Drop the differences that nobody can see: outer, doubled and unusual spaces."""
    return _replaced(
        cells, "[^!-~]", (r"[\x{200B}\x{FEFF}]", ""), (r"[\s\p{Z}\p{Cc}]+", " "), ("^ | $", "")
    )


def match_keys(cells: pa.Array) -> pa.Array:
    """Equal keys mean the same value. "YES." is "yes" and 1.0 is 1, but 01 is not 1."""
    return _replaced(
        pc.utf8_lower(pc.utf8_normalize(tidy(cells), "NFKD")),
        r"^[+−–]|[.,]0*$",
        (r"(\pL)\.$", r"\1"),
        (r"^[−–](\d)", r"-\1"),
        # Exactly three zeros could be thousands, so they stay.
        (r"^(?:\+|(-))?(\d+)(?:[.,](?:00?|0{4,}))?$", r"\1\2"),
    )


def keys_of(values: Iterable[str]) -> list[str]:
    return match_keys(pa.array(list(values), pa.string())).to_pylist()


def words_in(name: str) -> list[str]:
    """The words of a column's name, whether it is written DateOfBirth or date_of_birth."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def reading_order(label: str) -> tuple[int, float, str, str]:
    """Sort key: ranges by their numbers ("Under 25", "25 to 44", "45+"), then words."""
    number = re.search(r"(?<![\w.])-?\d+(?:\.\d+)?", label)
    if number is None:
        return (1, 0.0, label.casefold(), label)
    before = label[: number.start()].strip().casefold()
    if re.fullmatch(r"<=?|≤|under|below|(less|fewer|younger) than|up to", before):
        return (0, float(number[0]), "", label)
    if re.fullmatch(r"|>=?|≥|over|above|(more|greater|older) than", before):
        return (0, float(number[0]), f" {before}", label)
    return (1, 0.0, re.sub(r"\d+", lambda digits: digits[0].zfill(12), label.casefold()), label)
