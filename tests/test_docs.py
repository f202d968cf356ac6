"""Every example in the docstrings and the manual prints the output shown, and every link resolves.

`tests/support/manual_examples.py` defines which code blocks run.
"""

import doctest
import importlib
import linecache
import pkgutil
import re
from urllib.parse import unquote, urlsplit

import pytest

import pandas_capm
from pandas_capm import excel
from pandas_capm.cli.app import app
from pandas_capm.validation import kinds
from tests.support import manual
from tests.support.data import ROOT
from tests.support.manual_examples import (
    DOCTEST_FLAGS,
    copy_example_files,
    run_in_new_process,
    run_in_process,
    run_page_examples,
)

MODULES = [m.name for m in pkgutil.walk_packages(pandas_capm.__path__, "pandas_capm.")]
SLOW_PAGES = [ROOT / "docs" / "guide" / "large-tables.md"]  # Its examples start a Dask cluster.
# An inline command is complete, and therefore runs, if it starts with one of these flags.
INLINE_COMMAND = re.compile(r"(?:\S*/)?capm [a-z]+ --(?:example|help|no-python)\b")


@pytest.fixture(autouse=True)
def enter_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build_example_namespace():
    """Return the variables that the docstring examples use without defining them."""
    prices = pandas_capm.read_prices("TECH.csv", "BANK.csv", "POWER.csv", "INDEX.csv")
    prices = prices.rename(columns={"INDEX": "market"})
    returns = prices.capm.returns()
    names = {
        "prices": prices,
        "returns": returns,
        "stock": returns["TECH"],
        "market": returns["market"],
    }
    return names | {name: getattr(pandas_capm, name) for name in pandas_capm.__all__}


def test_docstrings(tmp_path):
    copy_example_files(tmp_path)
    names = build_example_namespace()
    modules = [importlib.import_module(name) for name in MODULES if not name.endswith("__main__")]
    results = []
    for module in modules:
        linecache.clearcache()  # doctest checks every cached file, which is slow on Windows.
        results.append(doctest.testmod(module, extraglobs=names, optionflags=DOCTEST_FLAGS))
    assert sum(result.attempted for result in results) > 60
    assert sum(result.failed for result in results) == 0


def test_every_public_name_has_an_example():
    public = {
        name: getattr(module, name) for module in (pandas_capm, excel) for name in module.__all__
    }
    for owner in (
        pandas_capm.CapmAccessor,
        pandas_capm.Fit,
        pandas_capm.Rolling,
        pandas_capm.Events,
    ):
        public |= {f"{owner.__name__}.{n}": getattr(owner, n) for n in dir(owner) if n[0] != "_"}
    names_without_example = [
        name
        for name, member in public.items()
        if not isinstance(member, type) and ">>>" not in member.__doc__
    ]
    assert names_without_example == []


def build_page_parameters(pages):
    return [
        pytest.param(page, id=manual.get_page_name(page), marks=get_page_marks(page))
        for page in pages
    ]


def get_page_marks(page):
    return [pytest.mark.slow] if page in SLOW_PAGES else []


def has_commands(page):
    return any(block.language in ("console", "sh") for block in manual.list_code_blocks(page))


@pytest.mark.parametrize("page", build_page_parameters(manual.PAGES))
def test_page_examples(page):
    if failures := run_page_examples(page, run_in_process):
        pytest.fail("\n".join(failures), pytrace=False)


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(has_commands, manual.PAGES)), ids=manual.get_page_name)
def test_page_examples_with_each_command_in_a_new_process(page):
    if failures := run_page_examples(page, run_in_new_process):
        pytest.fail("\n".join(failures), pytrace=False)


def list_inline_commands():
    spans = {span for page in manual.PAGES for span in manual.list_code_spans(page)}
    return sorted(filter(INLINE_COMMAND.match, spans))


@pytest.mark.parametrize("line", list_inline_commands())
def test_inline_command_succeeds(line):
    _, *arguments = manual.Command(line.replace("FILE", "output.xlsx")).words
    exit_code, output = run_in_process(arguments)
    assert exit_code == 0, output


def test_manual_has_an_example_of_every_subcommand():
    blocks = [block for page in manual.PAGES for block in manual.list_code_blocks(page)]
    subcommands = {command.words[1] for block in blocks for command in manual.list_commands(block)}
    assert {command.name for command in app.registered_commands} <= subcommands


def is_broken_link(page, target):
    url = urlsplit(target)
    if url.scheme:
        return False
    path = (page.parent / unquote(url.path)).resolve() if url.path else page
    if not path.exists():
        return True
    return bool(url.fragment) and unquote(url.fragment) not in manual.list_anchors(path)


@pytest.mark.parametrize("page", manual.PAGES, ids=manual.get_page_name)
def test_page_links_resolve(page):
    targets = manual.list_link_targets(page)
    assert [target for target in targets if is_broken_link(page, target)] == []


def test_manual_pages_named_in_the_source_code_exist():
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py")]
    page_names = {name for source in sources for name in re.findall(r"docs/[\w/-]+\.md", source)}
    assert [name for name in sorted(page_names) if not (ROOT / name).exists()] == []


def test_every_kind_of_finding_has_a_heading():
    lines = (ROOT / "docs" / "guide" / "findings.md").read_text(encoding="utf-8").splitlines()
    reported_kinds = (*kinds.KINDS, kinds.COVERAGE_KIND, kinds.CONSTANT_KIND)
    assert [kind for kind in reported_kinds if f"## `{kind}`" not in lines] == []
