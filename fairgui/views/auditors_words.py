"""What the auditor and the management have written."""

from collections.abc import Iterator, Mapping

from fairgui.audit.report_plan import ReportOptions, Topic
from fairgui.audit.results import Results
from fairgui.document.blocks import Block, Facts, Finding, Heading, Notice, Paragraph, Signature


def words_about(results: Results) -> ReportOptions:
    """The report's options, less anything that was written about other data."""
    options = results.plan.report
    return options.without_words() if options.is_about_other_data(results.table.sha256) else options


def _paragraphs(text: str) -> list[Block]:
    return [Paragraph(line) for line in text.splitlines() if line.strip()]


def commentary(results: Results, section: str) -> list[Block]:
    written = _paragraphs(dict(words_about(results).commentary).get(section, ""))
    return [Heading("The auditor's commentary", 2), *written] if written else []


def conclusion(results: Results) -> Iterator[Block]:
    options = words_about(results)
    if options != results.plan.report:
        yield Notice("The plan's own text was written about another file, so it is left out.")
    yield from _paragraphs(options.conclusion or "The auditor has not entered a conclusion.")
    yield Signature(options.auditor)


def responses(results: Results, findings: Mapping[Topic, Finding]) -> Iterator[Block]:
    """`findings` are those that may be shown, worst first."""
    written = {response.topic: response for response in words_about(results).responses}
    for topic, finding in findings.items():
        if response := written.pop(topic, None):
            pairs = (
                ("Rating", response.rating),
                ("Recommendation", response.recommendation),
                ("Management's response", response.reply),
            )
            yield from (finding, Facts([pair for pair in pairs if pair[1].strip()]))
    if written:
        yield Notice(
            f"Left out, because their findings are not among these results: {len(written):,} of "
            "the auditor's ratings and responses."
        )
