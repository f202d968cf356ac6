"""The entry point of the `capm` command: subcommands, command-line checks and error reporting."""

import atexit
import gc
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile, zip_longest
from typing import Annotated, Any

import typer

import pandas_capm
from pandas_capm import CapmError
from pandas_capm.cli.commands import (
    beta,
    check,
    download,
    events,
    examples,
    excel,
    inspect,
    report,
    study,
)
from pandas_capm.cli.flags import CommandFunction, SectionedHelpCommand, declare_flag
from pandas_capm.cli.formatting import format_flag, sanitize_text
from pandas_capm.cli.numeric_flags import normalize_numeric_flags
from pandas_capm.io.address import convert_memory_errors
from pandas_capm.io.atomic_write import convert_write_errors

_COMMANDS: dict[str, CommandFunction] = {
    "beta": beta.run_beta,
    "check": check.run_check,
    "report": report.run_report,
    "study": study.run_study,
    "events": events.run_events,
    "download": download.run_download,
    "inspect": inspect.run_inspect,
    "excel": excel.run_excel,
    "examples": examples.run_examples,
}
# The net number of new objects that triggers a garbage collection. Python's default is 700.
_GC_THRESHOLD = 200_000

# The help is plain text, because Rich's panels truncate flag names at 80 columns.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command_name, command_function in _COMMANDS.items():
    app.command(command_name, cls=SectionedHelpCommand)(command_function)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        typer.echo(pandas_capm.__version__)
        raise typer.Exit


@app.callback()
def _parse_global_flags(
    version: Annotated[
        bool,
        declare_flag(
            "Print the version and exit.", "--version", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    """Estimate CAPM beta, alpha and the cost of capital from files or downloaded prices.

    To start, run "capm beta --example". Run "capm COMMAND --help" for a command's options, and
    "capm examples" for the files that its example reads.
    """


def main() -> None:
    """Run the command in `sys.argv`. A `CapmError` prints one line and exits with status 1."""
    _configure_utf8_output()
    try:
        with (
            _reduce_garbage_collection(),
            convert_write_errors("the output"),
            convert_memory_errors(),
        ):
            _run_command(_expand_bare_excess_flag(sys.argv[1:]))
    except CapmError as error:
        typer.echo(sanitize_text(f"Error: {error.format_message(format_flag)}"), err=True)
        _discard_unwritable_output()
        sys.exit(1)


def _run_command(tokens: list[str]) -> None:
    root_command = typer.main.get_command(app)
    try:
        if parameters := _get_command_parameters(root_command, tokens):
            _check_repeated_flags(parameters, tokens)
            tokens = normalize_numeric_flags(parameters, tokens)
        root_command(tokens, prog_name="capm")
    finally:
        sys.stdout.flush()


def _configure_utf8_output() -> None:
    """Write UTF-8 everywhere. On Windows, a pipe would otherwise use the system code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@contextmanager
def _reduce_garbage_collection() -> Iterator[None]:
    """Collect rarely while the command runs, and skip the collections at interpreter exit.

    Nearly all objects belong to imported modules and live until the process ends, so scanning
    them takes time and frees nothing.
    """
    atexit.register(gc.freeze)
    original_thresholds = gc.get_threshold()
    gc.set_threshold(_GC_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*original_thresholds)


def _expand_bare_excess_flag(tokens: list[str]) -> list[str]:
    """Replace `--excess` without a value by `--excess=all`, since Typer requires a value."""
    expanded_tokens = []
    for token, next_token in zip_longest(tokens, tokens[1:]):
        has_value = next_token is not None and not next_token.startswith("-")
        expanded_tokens.append("--excess=all" if token == "--excess" and not has_value else token)
    return expanded_tokens


def _get_command_parameters(root_command: Any, tokens: list[str]) -> list[Any]:
    """Return the parameters of the subcommand that `tokens` invoke, if they invoke one."""
    if not tokens or tokens[0] not in root_command.commands:
        return []
    return list(root_command.commands[tokens[0]].params)


def _check_repeated_flags(parameters: list[Any], tokens: list[str]) -> None:
    """Raise CapmError if a single-value flag is repeated. Typer would keep only the last value."""
    option_tokens = takewhile(lambda token: token != "--", tokens)
    flag_names = [token.partition("=")[0] for token in option_tokens if token.startswith("-")]
    for parameter in parameters:
        aliases = (*parameter.opts, *parameter.secondary_opts)
        occurrences = [name for name in flag_names if name in aliases]
        if len(occurrences) > 1 and not parameter.multiple:
            display_name = "/".join(dict.fromkeys(occurrences))
            raise CapmError(f"{display_name} was given {len(occurrences)} times.", "Pass it once.")


def _discard_unwritable_output() -> None:
    """Drop output that cannot be flushed. Python would retry at exit and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        sys.stdout = io.StringIO()
