"""Generate docs/reference/worksheet-functions.md from the registered worksheet functions."""

import inspect
import re
from collections.abc import Iterator

from numpydoc.docscrape import NumpyDocString

from docs.tools import markdown
from pandas_capm import excel
from pandas_capm.excel.lambdas.definitions import list_public_names
from pandas_capm.excel.register import FUNCTIONS

_INTRODUCTION = """
The functions come in two editions with the same names and arguments: the
[workbook capm.xlsx](../guide/excel-workbook.md), which needs no Python, and the add-in for Windows.
[The guide to the formulas](../guide/excel-formulas.md) compares them and shows how to lay out the
data. For a first formula, follow the [tutorial](../getting-started/excel.md).
"""
_NOTATION = """
An argument in square brackets is optional. To skip one, leave its position empty, as in
`=CAPM_BETA(B2:B61, C2:C61, , "blume")`. A result with several values spills into the neighboring
cells. If a `CAPM_` function returns an error, [`CAPM_CHECK`](#capm_check) states the cause.
"""
# The section of each module of `pandas_capm.excel.functions`, in the order of the page.
_SECTION_BY_MODULE = {
    "returns": "Estimates from returns",
    "prices": "Estimates from prices",
    "valuation": "Cost of capital",
    "check": "Data checks",
    "ols": "Regression",
    "linest": "Regression",
}
_PRICE_TABLE_LIMIT = "prices must be daily, weekly or monthly, dated in the first column or row"
_WORKBOOK_LIMITS = {
    "CAPM_BETA": '`method` must be "ols" or "blume"',
    "CAPM_SUMMARY": '`cov` must be "classical"',
    "CAPM_PRICE_BETA": _PRICE_TABLE_LIMIT,
    "CAPM_PRICE_SUMMARY": _PRICE_TABLE_LIMIT,
    "CAPM_CHECK": "it checks two ranges, but cannot explain a cell or return a table",
}
_EXAMPLE_ARGUMENTS = {
    "asset": "B2:B61",
    "market": "C2:C61",
    "factors": "D2:E61",
    "window": "36",
    "asset_table": "A1:B500",
    "market_table": "D1:E500",
    "beta": "1.2",
    "debt_to_equity": "50%",
    "tax_rate": "25%",
    "rf": "4%",
    "premium": "5%",
    "x": "0.01",
    "known_ys": "B2:B61",
    "known_xs": "C2:C61",
}
# The example passes these arguments even where they are optional.
_TYPICAL_ARGUMENTS = ("market", "known_xs")


def build_worksheet_page() -> str:
    names_by_section: dict[str, list[str]] = {title: [] for title in _SECTION_BY_MODULE.values()}
    for name in sorted(excel.__all__, key=_get_line_number):
        module_name = FUNCTIONS[name].function.__module__.rpartition(".")[2]
        names_by_section[_SECTION_BY_MODULE[module_name]].append(name)

    overview = [
        (markdown.format_heading_link(name), _parse_docstring(name)["Summary"][0])
        for names in names_by_section.values()
        for name in names
    ]
    blocks = [
        markdown.format_paragraph(_INTRODUCTION),
        markdown.format_paragraph(_NOTATION),
        markdown.format_table(("Function", "Purpose"), overview),
    ]
    for section, names in names_by_section.items():
        blocks.append(f"## {section}")
        for name in names:
            blocks += _describe_function(name)
    return markdown.format_page("Worksheet functions", blocks)


def _get_line_number(name: str) -> int:
    return inspect.unwrap(FUNCTIONS[name].function).__code__.co_firstlineno


def _parse_docstring(name: str) -> NumpyDocString:
    return NumpyDocString(inspect.getdoc(FUNCTIONS[name].function))


def _format_text(text: str) -> str:
    """Format a paragraph, with Excel's error values as code."""
    return markdown.format_paragraph(re.sub(r'"?(#[A-Z][A-Z/0]+!?)"?', r"`\1`", text))


def _describe_function(name: str) -> Iterator[str]:
    docstring = _parse_docstring(name)
    arguments = FUNCTIONS[name].arguments
    syntax = [
        parameter.name if parameter.default is parameter.empty else f"[{parameter.name}]"
        for parameter in arguments
    ]
    example_arguments = [
        _EXAMPLE_ARGUMENTS[parameter.name]
        for parameter in arguments
        if parameter.default is parameter.empty or parameter.name in _TYPICAL_ARGUMENTS
    ]
    rows = [(f"`{parameter.name}`", help_text) for parameter, help_text in arguments.items()]
    (result,) = docstring["Returns"]

    yield f"### {name}"
    yield markdown.format_code_block("text", f"={name}({', '.join(syntax)})")
    yield _format_text(" ".join(docstring["Extended Summary"]))
    yield markdown.format_table(("Argument", "Description"), rows)
    yield _format_text(f"**Result:** {' '.join(result.desc)}")
    yield f"**Example:** `={name}({', '.join(example_arguments)})`"
    yield markdown.format_paragraph(f"**Editions:** {_describe_editions(name)}")


def _describe_editions(name: str) -> str:
    if name not in list_public_names():
        return "The add-in only."
    if name in _WORKBOOK_LIMITS:
        return f"The workbook and the add-in. In the workbook, {_WORKBOOK_LIMITS[name]}."
    return "The workbook and the add-in."
