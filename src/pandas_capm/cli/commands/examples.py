"""`capm examples`: copy the bundled example files to a directory."""

import os
from pathlib import Path
from typing import Annotated

import typer

from pandas_capm import CapmError, Fix
from pandas_capm.cli.flags import declare_argument, declare_flag
from pandas_capm.cli.formatting import sanitize_text
from pandas_capm.examples import list_example_files
from pandas_capm.io.address import expand_home_directory
from pandas_capm.io.atomic_write import check_output_path, convert_write_errors, write_atomically


def run_examples(
    directory: Annotated[
        Path,
        declare_argument(
            "Directory for the files, which is created if necessary. Default: capm-examples.",
            "[DIRECTORY]",
        ),
    ] = Path("capm-examples"),
    force: Annotated[
        bool, declare_flag("Overwrite files that differ from the examples.", "--force")
    ] = False,
) -> None:
    """Copy the simulated example files to a directory.

    The examples in the manual and in each command's help read these files. They contain no real
    securities.

    Example: capm examples
    """
    directory = expand_home_directory(directory)
    sources = list_example_files()
    with convert_write_errors(directory):
        if os.path.lexists(directory) and not directory.is_dir():
            raise CapmError(f"{directory} is not a directory.", "Choose another name.")
        pending_sources = [path for path in sources if not _has_copy(path, directory)]
        directory.mkdir(parents=True, exist_ok=True)
        _check_targets([directory / path.name for path in pending_sources], force=force)
        for source in pending_sources:
            with write_atomically(directory / source.name, source.suffix, force=force) as path:
                path.write_bytes(source.read_bytes())
    typer.echo(sanitize_text(f"Wrote {len(sources)} example files to {directory}"))


def _has_copy(source: Path, directory: Path) -> bool:
    """Return whether `directory` has a file with the name and the content of `source`."""
    target = directory / source.name
    return target.is_file() and target.read_bytes() == source.read_bytes()


def _check_targets(targets: list[Path], *, force: bool) -> None:
    """Raise CapmError unless every target can be written, so that an error changes no file."""
    for target in targets:
        check_output_path(target, target.suffix, force=True)
    existing_names = [target.name for target in targets if os.path.lexists(target)]
    if existing_names and not force:
        raise CapmError(
            f"the directory {targets[0].parent} already has {', '.join(existing_names)}, "
            "with different content.",
            "Choose another directory.",
            Fix("force", True, "to overwrite"),
        )
