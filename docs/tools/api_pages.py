"""A Sphinx extension that writes a page for each public Python object, and links the index to it.

It renders the docstrings with numpydoc directly. autodoc would name each object after the module
and class that define it, such as `pandas_capm.api.accessor.CapmAccessor.beta`.
"""

import inspect
import re
import textwrap
from pathlib import Path
from typing import Any

from numpydoc.docscrape_sphinx import SphinxDocString
from sphinx.application import Sphinx

from docs.tools.public_api import ACCESSOR_NAME, ApiEntry, list_entries, list_members

_INDEX_DOCUMENT = "docs/reference/python"
_API_DIRECTORY = "docs/reference/api"
_EXAMPLE_NOTE = f"For the imports and variables that examples use, see :doc:`/{_INDEX_DOCUMENT}`."


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("builder-inited", _write_pages)
    app.connect("source-read", _link_index_entries)
    return {"parallel_read_safe": True}


def _write_pages(app: Sphinx) -> None:
    directory = Path(app.srcdir, _API_DIRECTORY)
    directory.mkdir(exist_ok=True)
    text_by_path = {directory / f"{entry.name}.rst": _build_page(entry) for entry in list_entries()}
    for obsolete_path in set(directory.iterdir()) - text_by_path.keys():
        obsolete_path.unlink()
    for path, text in text_by_path.items():
        # Sphinx rebuilds a page whenever its file is written.
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")


def _link_index_entries(app: Sphinx, document_name: str, source: list[str]) -> None:
    if document_name == _INDEX_DOCUMENT:
        source[0] = re.sub(r"^\| `([\w.]+)`", r"| [`\1`](api/\1.rst)", source[0], flags=re.M)


def _build_page(entry: ApiEntry) -> str:
    parameters = _list_parameters(entry.value)
    docstring = _link_names(entry.docstring, [parameter.name for parameter in parameters])
    body = str(SphinxDocString(docstring))
    if ">>>" in docstring:
        body += f"\n\n{_EXAMPLE_NOTE}"
    blocks = [
        f"{entry.name}\n{'=' * len(entry.name)}",
        ".. py:currentmodule:: pandas_capm",
        _format_directive(entry, parameters),
        textwrap.indent(body, "   "),
    ]
    if inspect.isclass(entry.value) and (members := list_members(entry.value)):
        blocks.append(".. rubric:: Members\n\n.. list-table::")
        blocks += [f"   * - :py:obj:`~{item.name}`\n     - {item.summary}" for item in members]
    return "\n\n".join(blocks) + "\n"


def _list_parameters(value: Any) -> list[inspect.Parameter]:
    """Return the parameters without annotations, since the docstring describes their types."""
    is_constructed = inspect.isclass(value) and "\nParameters\n" in inspect.getdoc(value)
    if not (inspect.isfunction(value) or is_constructed):
        return []
    return [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(value).parameters.values()
        if parameter.name != "self"
    ]


def _format_directive(entry: ApiEntry, parameters: list[inspect.Parameter]) -> str:
    name = entry.name.removeprefix("pandas_capm.")
    signature = inspect.Signature(parameters)
    if isinstance(entry.value, property) or name == ACCESSOR_NAME:
        return f".. py:property:: {name}"
    if inspect.isclass(entry.value):
        return f".. py:class:: {name}{signature if parameters else ''}"
    if "." in name:
        return f".. py:method:: {name}{signature}"
    return f".. py:function:: {entry.name}{signature}\n   :module:"


def _link_names(docstring: str, parameter_names: list[str]) -> str:
    """Link accessor methods, the manual's pages and the result's type, but never a parameter."""
    text = re.sub(r"`(?:CapmAccessor|\.capm)(\.\w+)(?:\(\))?`", rf"`{ACCESSOR_NAME}\1`", docstring)
    text = re.sub(r"\b(docs/[\w/-]+)\.md", r":doc:`/\1`", text)
    text = re.sub(r"(?<=\nReturns\n-------\n)(\w+)(?=\n)", r"`\1`", text)
    for name in parameter_names:
        text = re.sub(rf"(?<!`)`{name}`(?!`)", f"``{name}``", text)
    return text
