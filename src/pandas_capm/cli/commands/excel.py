"""`capm excel`: install or check the add-in, or write the workbook of LAMBDA functions."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pandas_capm import CapmError, Fix
from pandas_capm.cli.arguments import ForceFlag
from pandas_capm.cli.flags import declare_flag

_CheckFlag = Annotated[
    bool,
    declare_flag(
        "Only check the add-in's requirements. The exit status is 1 if any is not met.", "--check"
    ),
]
_OutputFlag = Annotated[
    Path | None,
    declare_flag(
        "File to write. Default: the add-in is installed in Excel's startup directory, and "
        "--no-python writes capm.xlsx.",
        "--output",
        "-o",
        metavar="FILE",
    ),
]
_NoPythonFlag = Annotated[
    bool,
    declare_flag(
        "Write a workbook of LAMBDA functions instead. It needs no add-in, Python or Windows.",
        "--no-python",
    ),
]


def run_excel(
    check: _CheckFlag = False,
    output: _OutputFlag = None,
    no_python: _NoPythonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Add =CAPM_BETA() and related functions to Excel.

    By default, this installs an add-in for Excel on Windows, which calls this Python environment.

    Example: capm excel --no-python
    """
    if no_python and check:
        raise CapmError(
            "applies only to the add-in, so it cannot be combined with --no-python.",
            "Open the workbook, which has a sheet that tests its functions.",
            Fix("no_python", None, "to check the add-in"),
            subject=("check", True),
        )
    if no_python:
        _write_lambda_workbook(output or Path("capm.xlsx"), force=force)
    else:
        _require_windows()
        _set_up_addin(output, check_only=check, force=force)


def _write_lambda_workbook(path: Path, *, force: bool) -> None:
    from pandas_capm.excel.lambdas.workbook import write_workbook

    write_workbook(path, force=force)
    typer.echo(f"Wrote {path}. Its first sheet has the instructions.")


def _require_windows() -> None:
    if sys.platform != "win32":
        raise CapmError(
            f"the add-in requires Windows, but the platform is {sys.platform!r}.",
            "For Excel on macOS or the web, run capm excel --no-python, which writes a workbook "
            "that needs no add-in.",
        )


def _set_up_addin(output: Path | None, *, check_only: bool, force: bool) -> None:
    """Write the add-in unless `check_only`, and then print the status of each requirement."""
    # These modules import pyopenvba, which is a dependency only on Windows.
    from pandas_capm.excel.addin import build, diagnosis, launch

    path = output or build.get_startup_path()
    settings = launch.LaunchSettings.from_current_python()
    if not check_only:
        is_installation = output is None
        if is_installation:
            path.parent.mkdir(parents=True, exist_ok=True)
        # An installation always replaces the installed add-in.
        build.write_addin(path, settings, force=force or is_installation)
        typer.echo(f"Wrote {path}\n")

    is_ready = True
    for requirement in diagnosis.check_requirements(path, settings):
        if requirement.is_met:
            typer.echo(f"ok       {requirement.description}")
        else:
            typer.echo(f"MISSING  {requirement.description}. {requirement.remedy}")
            is_ready = False
    if is_ready:
        typer.echo("\nRestart Excel and type =CAPM_BETA( in a cell.")
    elif check_only:
        raise typer.Exit(1)
