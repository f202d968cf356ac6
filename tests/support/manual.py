"""Parse the Markdown pages of the manual into code blocks, commands, links and anchors."""

import functools
import re
import shlex
from collections import Counter
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.support.data import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
_CAPM_COMMAND = re.compile(r"(?:\S*/)?capm\s")


class CodeBlock(NamedTuple):
    """A fenced block. `line_number` is that of its opening fence, counted from 1."""

    language: str
    text: str
    line_number: int


class Command(NamedTuple):
    """A command line, and its output if the page shows it."""

    line: str
    expected_output: str | None = None

    @property
    def words(self):
        return shlex.split(self.line, comments=True)


def get_page_name(page):
    return page.relative_to(ROOT).as_posix()


@functools.cache
def _parse_page(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def _list_inline_tokens(page):
    return [child for token in _parse_page(page) for child in token.children or ()]


def list_code_blocks(page):
    """Return the fenced blocks of a page, in order."""
    return [
        CodeBlock(token.info.strip(), token.content, token.map[0] + 1)
        for token in _parse_page(page)
        if token.type == "fence"
    ]


def list_code_spans(page):
    """Return the text of each inline code span."""
    return [token.content for token in _list_inline_tokens(page) if token.type == "code_inline"]


def list_commands(block):
    """Return every command of a `console` block, or the `capm` commands of an `sh` block."""
    text = re.sub(r"\\\n\s*", " ", block.text)
    if block.language == "sh":
        return [Command(line) for line in text.splitlines() if _CAPM_COMMAND.match(line)]
    if block.language == "console":
        preamble, *entries = re.split(r"^\$ ", text, flags=re.M)
        assert not preamble, f"The console block on line {block.line_number} must start with '$ '."
        return [Command(*entry.split("\n", 1)) for entry in entries]
    return []


def list_link_targets(page):
    """Return the target of each link and image."""
    attribute_by_type = {"link_open": "href", "image": "src"}
    return [
        token.attrs[attribute_by_type[token.type]]
        for token in _list_inline_tokens(page)
        if token.type in attribute_by_type
    ]


def list_anchors(page):
    """Return the anchor that GitHub gives to each heading."""
    tokens = _parse_page(page)
    anchors = []
    occurrence_counts = Counter()
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(child.content for child in tokens[index + 1].children)
            slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            count = occurrence_counts[slug]
            anchors.append(f"{slug}-{count}" if count else slug)
            occurrence_counts[slug] += 1
    return anchors
