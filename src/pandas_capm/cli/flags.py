"""Helpers that declare command-line flags to Typer and lay out their help."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any, get_type_hints

import typer
from typer.core import TyperCommand

CommandFunction = Callable[..., None]
# The help text of a longer flag starts on the next line.
_MAX_FLAG_WIDTH = 24


def declare_flag(help_text: str, *names: str, section: str | None = None, **settings: Any) -> Any:
    """Return a Typer option that the help lists under the heading `section`.

    Without `names`, the flag is named after its parameter. `help_text` must state any default.
    `settings` are passed to `typer.Option`.
    """
    return typer.Option(
        *names, help=help_text, rich_help_panel=section, show_default=False, **settings
    )


def declare_argument(help_text: str, metavar: str) -> Any:
    """Return a Typer positional argument that the help calls `metavar`."""
    return typer.Argument(help=help_text, metavar=metavar, show_default=False)


def add_dataclass_flags(
    arguments_type: type, omit: Collection[str] = ()
) -> Callable[[CommandFunction], CommandFunction]:
    """Return a decorator that exposes the fields of a dataclass as a command's flags.

    The command receives an instance of `arguments_type` as its first argument, and its other
    parameters remain flags. The fields named in `omit` have no flag and keep their defaults.
    """
    field_parameters = [
        parameter
        for parameter in inspect.signature(arguments_type).parameters.values()
        if parameter.name not in omit
    ]

    def decorate_command(command: CommandFunction) -> CommandFunction:
        @functools.wraps(command)
        def run_command(**values: Any) -> None:
            fields = {parameter.name: values.pop(parameter.name) for parameter in field_parameters}
            command(arguments_type(**fields), **values)

        _, *command_parameters = inspect.signature(command).parameters.values()
        parameters = [*field_parameters, *command_parameters]
        run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run_command.__annotations__ = {
            parameter.name: parameter.annotation for parameter in parameters
        }
        return run_command

    return decorate_command


class SectionedHelpCommand(TyperCommand):
    """A command whose plain-text help groups the flags by their `section`."""

    def get_declared_help(self, parameter: Any) -> str:
        """Return a parameter's help text. Typer 0.16 loses an argument's under recent Click."""
        annotation = get_type_hints(self.callback, include_extras=True)[parameter.name]
        return str(annotation.__metadata__[0].help)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Write the positional arguments, the general options and then each named section."""
        entries_by_heading: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        parameter: Any
        for parameter in self.get_params(ctx):
            if parameter.param_type_name == "argument":
                # Typer's own entry would append the Python type.
                entry = parameter.metavar, self.get_declared_help(parameter)
                entries_by_heading["Arguments"].append(entry)
            else:
                heading = getattr(parameter, "rich_help_panel", None) or "Options"
                entries_by_heading.setdefault(heading, []).append(parameter.get_help_record(ctx))
        for heading, entries in entries_by_heading.items():
            if entries:
                with formatter.section(heading):
                    formatter.write_dl(entries, col_max=_MAX_FLAG_WIDTH)
