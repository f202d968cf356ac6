"""Insert shared text into numpydoc docstrings at import time."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

_PARAMETERS_HEADER = "\n\nParameters\n----------\n"
_RETURNS_HEADER = "\n\nReturns\n-------\n"


def parse_parameter_entries(section: str) -> dict[str, str]:
    """Split the body of a numpydoc Parameters section into entries, keyed by parameter name."""
    lines_by_name: dict[str, list[str]] = {}
    entry_lines: list[str] = []
    for line in section.strip().splitlines():
        if line and not line.startswith(" "):
            name = line.partition(" :")[0].lstrip("*")
            entry_lines = lines_by_name[name] = []
        entry_lines.append(line)
    return {name: "\n".join(lines) for name, lines in lines_by_name.items()}


def insert_shared_docs(
    parameter_entries: Mapping[str, str], fragments: Mapping[str, str] | None = None
) -> Callable[[_Function], _Function]:
    """Create a decorator that completes a function's docstring and returns the same function.

    The decorator writes a Parameters section in signature order, directly before the Returns
    section. An entry in the docstring's own Parameters section overrides the one in
    `parameter_entries`. A line that consists of `$name` is replaced by `fragments[name]`.
    """

    def decorate(function: _Function) -> _Function:
        if function.__doc__ is not None:  # `python -OO` removes docstrings.
            docstring = _expand_fragments(inspect.cleandoc(function.__doc__), fragments or {})
            names = list(inspect.signature(function).parameters)
            function.__doc__ = _insert_parameters(docstring, names, parameter_entries)
        return function

    return decorate


def _expand_fragments(docstring: str, fragments: Mapping[str, str]) -> str:
    """Replace each `$name` line by its fragment, at the indentation of that line."""
    lines = []
    for line in docstring.splitlines():
        if line.lstrip().startswith("$"):
            indentation, _, name = line.partition("$")
            for fragment_line in fragments[name].strip().splitlines():
                lines.append(f"{indentation}{fragment_line}".rstrip())
        else:
            lines.append(line)
    return "\n".join(lines)


def _insert_parameters(docstring: str, names: list[str], shared_entries: Mapping[str, str]) -> str:
    head, returns_header, tail = docstring.partition(_RETURNS_HEADER)
    description, _, local_section = head.partition(_PARAMETERS_HEADER)
    local_entries = parse_parameter_entries(local_section)
    entries = []
    for name in names:
        if name in local_entries:
            entries.append(local_entries.pop(name))
        elif name in shared_entries:
            entries.append(shared_entries[name])
    # A missing or obsolete entry must not break the import; tests/api/test_docstrings.py finds it.
    entries.extend(local_entries.values())
    if not entries:
        return docstring
    return "".join([description, _PARAMETERS_HEADER, "\n".join(entries), returns_header, tail])
