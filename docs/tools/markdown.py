"""Format the parts of a generated Markdown page."""

import re
import textwrap
from collections.abc import Iterable, Sequence

_LINE_WIDTH = 110
_UNBREAKABLE_PATTERN = re.compile(r"`[^`]+`|\[[^\]]+\]| [-+*](?= )")
_GENERATED_NOTICE = "<!-- Do not edit. Run: python -m docs.tools.write_reference -->"


def format_page(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"# {title}", _GENERATED_NOTICE, *blocks]) + "\n"


def format_paragraph(text: str) -> str:
    """Wrap `text`, and convert reStructuredText's double backticks to single ones."""
    line = " ".join(text.replace("``", "`").split())
    # Never break inside a code span or a link, or before an operator, which would start a list.
    line = _UNBREAKABLE_PATTERN.sub(lambda match: match[0].replace(" ", "\0"), line)
    lines = textwrap.wrap(line, _LINE_WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n".join(lines).replace("\0", " ")


def format_code_block(language: str, code: str) -> str:
    return f"```{language}\n{code}\n```"


def format_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [_format_row(headings), "|---" * len(headings) + "|", *map(_format_row, rows)]
    return "\n".join(lines)


def format_heading_link(heading: str) -> str:
    """Return a link to a heading of the same page that has only words and spaces."""
    return f"[`{heading}`](#{heading.lower().replace(' ', '-')})"


def _format_row(cells: Sequence[str]) -> str:
    texts = (" ".join(cell.replace("``", "`").replace("|", r"\|").split()) for cell in cells)
    return f"| {' | '.join(texts)} |"
