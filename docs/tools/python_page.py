"""Generate docs/reference/python.md, the index of the Python API."""

from docs.tools import markdown
from docs.tools.public_api import list_entries_by_task

_INTRODUCTION = """
`import pandas_capm` adds the accessor `.capm` to every DataFrame and Series, so each
`DataFrame.capm` method below also works on a Series, except `panel`. For a first estimate, follow
the [tutorial](../getting-started/pandas.md).
"""
_DETAILS = """
On the documentation site, each name links to its parameters, its result and an example. In Python,
`help` prints the same text, as in `help(returns.capm.beta)` or `help(pandas_capm.study)`. Those
examples use the following variables:
"""
_EXAMPLE_SETUP = """\
>>> from pandas_capm import *
>>> paths = [example_file(f"{name}.csv") for name in ("TECH", "BANK", "POWER", "INDEX")]
>>> prices = read_prices(*paths).rename(columns={"INDEX": "market"})
>>> returns = prices.capm.returns()
>>> stock, market = returns["TECH"], returns["market"]"""


def build_python_page() -> str:
    blocks = [
        markdown.format_paragraph(_INTRODUCTION),
        markdown.format_paragraph(_DETAILS),
        markdown.format_code_block("pycon", _EXAMPLE_SETUP),
    ]
    for task, entries in list_entries_by_task().items():
        rows = [(f"`{entry.name}`", entry.summary) for entry in entries]
        blocks += [f"## {task}", markdown.format_table(("Name", "Purpose"), rows)]
    return markdown.format_page("Python API", blocks)
