"""Write output files atomically, and never overwrite an existing file by accident."""

import os
import re
import shutil
import stat
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.address import FilePath, expand_home_directory

_DEFAULT_MODE = 0o666  # before the umask
_PRIVATE_MODE = 0o600


def escape_formula_text(name: object) -> str:
    """Prefix an apostrophe to a CSV cell that a spreadsheet would evaluate as a formula."""
    return re.sub(r"^(\s*[=+\-@]|[\t\r])", r"'\1", str(name))


def unescape_formula_text(text: str) -> str:
    """Remove the apostrophe that `escape_formula_text` or a spreadsheet adds."""
    return text.removeprefix("'")


@contextmanager
def convert_write_errors(target: object) -> Iterator[None]:
    """Convert an `OSError` to a `CapmError` that names `target`."""
    try:
        yield
    except OSError as error:
        advice = "If it is open in Excel, close it." if isinstance(error, PermissionError) else ""
        problem = f"{target} cannot be written ({error.strerror or error})."
        raise CapmError(problem, advice) from None


def check_output_path(path: Path, suffix: str, *, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Raise an error unless `path` is a valid output file with the extension `suffix`.

    An existing file is valid only if `force` is true and it is not one of `inputs`.
    """
    path = expand_home_directory(path)
    with convert_write_errors(path):
        if path.exists() and any(path.samefile(input_path) for input_path in inputs):
            raise CapmError(f"{path} is one of the input files.", "Choose another name.")
        if path.suffix.lower() != suffix:
            raise CapmError(f"{path} does not end in {suffix}.", "Choose another name.")
        if path.exists() and not path.is_file():
            raise CapmError(f"{path} is not a regular file.", "Choose another name.")
        if os.path.lexists(path) and not force:
            overwrite_fix = Fix("force", True, "to replace it")
            raise CapmError(f"{path} already exists.", "Choose another name.", overwrite_fix)
        if not path.parent.is_dir():
            raise CapmError(
                f"the directory {path.parent} does not exist.", "Create it, or choose another path."
            )


@contextmanager
def write_atomically(target: FilePath, suffix: str, *, force: bool) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `target` if the context exits without an error.

    If `target` is a symbolic link, the file that it refers to is replaced. A replaced file keeps
    its permissions, and until then only the current user can read the temporary file.
    """
    path = expand_home_directory(target)
    check_output_path(path, suffix, force=force)
    real_path = Path(os.path.realpath(path))
    temporary_path = real_path.with_name(f".{uuid.uuid4().hex[:12]}{suffix}")
    try:
        with convert_write_errors(path):
            mode = _PRIVATE_MODE if real_path.exists() else _DEFAULT_MODE
            temporary_path.touch(mode, exist_ok=False)
            yield temporary_path
            # Another process may have created the target in the meantime.
            check_output_path(path, suffix, force=force)
            with suppress(FileNotFoundError):
                _copy_permissions(real_path, temporary_path)
            temporary_path.replace(real_path)
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def _copy_permissions(source: Path, destination: Path) -> None:
    """Copy the owner, group, mode and access control list, as far as the system allows."""
    status = source.stat()
    if sys.platform == "win32":
        return  # A new file inherits its directory's access control list.
    for owner_and_group in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError):
            os.chown(destination, *owner_and_group)
    with suppress(OSError):  # Some file systems, such as FAT, have no permissions.
        if destination.stat().st_gid == status.st_gid:
            shutil.copystat(source, destination)
            os.utime(destination)
        else:  # Another group must not gain the rights of the original one.
            destination.chmod(stat.S_IMODE(status.st_mode) & ~stat.S_IRWXG)
