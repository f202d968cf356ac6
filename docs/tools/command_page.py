"""Generate docs/reference/command.md from the declarations of the `capm` command.

It reads the declared names and help texts, because Typer's formatted help differs by version.
"""

import inspect
import re
from collections.abc import Iterator
from typing import Any

import typer

from docs.tools import markdown
from pandas_capm.cli.app import app

_Row = tuple[str, str]

_INTRODUCTION = """
This page lists every subcommand and flag, as `capm COMMAND --help` does. The examples read the
files that [`capm examples`](#capm-examples) writes. For a first run, follow the
[tutorial](../getting-started/command.md).
"""
_GENERAL_BEHAVIOR = """
`capm --version` prints the version, and `python -m pandas_capm` is the same as `capm`. The exit
status is 0 on success, 1 if the data or a value is invalid, and 2 if the command line cannot be
parsed, for example because of an unknown flag.
"""
_EXAMPLE_PREFIX = "Example: "
# A word that is typed as it stands: a flag, an address, a selector or an assignment.
_CODE_PATTERN = re.compile(r"(?<!\S)(--[a-z]|::|(yahoo|fred|french|ecb):|\w*=)(\S*[^\s.,;:])?")


def build_command_page() -> str:
    commands = typer.main.get_command(app).commands
    overview = [
        (markdown.format_heading_link(f"capm {name}"), _mark_code(_split_help(command)[0]))
        for name, command in commands.items()
    ]
    blocks = [
        markdown.format_paragraph(_INTRODUCTION),
        markdown.format_table(("Command", "Purpose"), overview),
        markdown.format_paragraph(_GENERAL_BEHAVIOR),
    ]
    first_command_by_table: dict[str, str] = {}
    for name, command in commands.items():
        blocks += _describe_command(f"capm {name}", command)
        blocks += _describe_parameters(f"capm {name}", command, first_command_by_table)
    return markdown.format_page("Command line", blocks)


def _split_help(command: Any) -> list[str]:
    return [" ".join(text.split()) for text in inspect.cleandoc(command.help).split("\n\n")]


def _mark_code(text: str) -> str:
    return _CODE_PATTERN.sub(r"`\g<0>`", text)


def _is_argument(parameter: Any) -> bool:
    return parameter.param_type_name == "argument"


def _describe_command(title: str, command: Any) -> Iterator[str]:
    metavars = [parameter.metavar for parameter in filter(_is_argument, command.params)]
    yield f"## {title}"
    yield markdown.format_code_block("text", " ".join([title, *metavars, "[OPTIONS]"]))
    for paragraph in _split_help(command):
        if paragraph.startswith(_EXAMPLE_PREFIX):
            yield "Example:"
            yield markdown.format_code_block("sh", paragraph.removeprefix(_EXAMPLE_PREFIX))
        else:
            yield markdown.format_paragraph(_mark_code(paragraph))


def _describe_parameters(
    title: str, command: Any, first_command_by_table: dict[str, str]
) -> Iterator[str]:
    """Yield a table for each section of the help, or a link if an earlier command has the same."""
    rows_by_section: dict[str, list[_Row]] = {"Options": []}
    for parameter in sorted(command.params, key=lambda parameter: not _is_argument(parameter)):
        section = parameter.rich_help_panel or "Options"
        rows_by_section.setdefault(section, []).append(_build_row(command, parameter))
    for section, rows in rows_by_section.items():
        table = markdown.format_table(("Argument", "Description"), rows)
        first_command = first_command_by_table.setdefault(table, title)
        if first_command == title:
            yield f"**{section}**"
            yield table
        else:
            yield f"**{section}**: the same as for {markdown.format_heading_link(first_command)}."


def _build_row(command: Any, parameter: Any) -> _Row:
    description = _mark_code(command.get_declared_help(parameter))
    if _is_argument(parameter):
        return f"`{parameter.metavar.strip('[]')}`", description
    if parameter.show_default:
        description += f" Default: {parameter.default}."
    if parameter.required:
        description += " Required."
    *aliases, name = [*sorted(parameter.opts, key=len), *parameter.secondary_opts]
    usages = [*aliases, name if parameter.is_flag else f"{name} {parameter.metavar}"]
    return ", ".join(f"`{usage}`" for usage in usages), description
