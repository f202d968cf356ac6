"""Open the files of a dataset, each in one role."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.address import (
    add_filename_to_errors,
    format_file_name,
    is_remote_address,
    remove_selector,
    split_address,
)
from pandas_capm.io.formats.file_content import FILE_EXTENSIONS
from pandas_capm.io.formats.numerals import ANY_DECIMAL_SEPARATOR
from pandas_capm.io.formats.source_file import SourceFile, open_source_file
from pandas_capm.io.options import DownloadOptions, ReadOptions
from pandas_capm.io.selection import TableSelection
from pandas_capm.io.steps import select_tables

# The roles of a file. Each is also the name of an option, or a key of `units`.
ASSETS = "assets"
MARKET = "market"
RF = "rf"
FACTORS = "factors"
FX = "fx"
CREDIT_SPREAD = "credit_spread"
COST_OF_DEBT = "cost_of_debt"
# Each of these has an option for its units, such as `rf_units`.
RATE_ROLES = (RF, "premium", COST_OF_DEBT, CREDIT_SPREAD)

StatusCallback = Callable[[str], object]
Units = str | dict[str, str] | None  # for all roles, or by role

_LOCATION_OPTIONS = ("sheet", "cells", "column")
# One workbook often has several roles, but many asset files must not all stay in memory.
_MAX_CACHED_FILES = 3


def is_file_address(name: str) -> bool:
    """Return whether `name` is the address of a file or a download, and not a series' name.

    A name with a table's extension counts even if the file is missing, so that the error says so.
    """
    if is_remote_address(name):
        return True
    try:
        path, _ = split_address(name)
        return path.suffix.lower() in FILE_EXTENSIONS or path.is_file()
    except OSError:
        return False


def list_existing_paths(names: Iterable[str | None]) -> list[Path]:
    """Return the paths of those `names` that are addresses of existing files."""
    addresses = (name for name in names if name and not is_remote_address(name))
    paths = (split_address(address)[0] for address in addresses if is_file_address(address))
    return [path for path in paths if os.access(path, os.F_OK)]


def resolve_path(address: str) -> Path:
    """Return the absolute path of an address, so that addresses of one file compare equal."""
    path, _ = split_address(address)
    return path if is_remote_address(address) else path.resolve()


@dataclass(frozen=True)
class FileReader:
    """The options with which the files of one dataset are read."""

    options: ReadOptions
    on_status: StatusCallback
    units: Units = None
    rf_units: str | None = None
    _open_file: Callable[..., SourceFile] = field(
        default_factory=lambda: functools.lru_cache(_MAX_CACHED_FILES)(open_source_file)
    )

    @contextmanager
    def open_tables(
        self, address: str, role: str, column_names: Sequence[str] = ()
    ) -> Iterator[TableSelection]:
        """Yield the tables at `address`.

        An error in the context is given the file's name, and fixes that apply to its role.
        """
        path, selector = split_address(address)
        # A Path is never remote, so a vendor's address remains a string.
        source = remove_selector(address) if is_remote_address(address) else path
        download_options = DownloadOptions(bool(self.options.get("refresh")), self.on_status)
        self.on_status(f"Reading {format_file_name(address)}")
        sheet_names: list[str] = []
        try:
            with add_filename_to_errors(address):
                source_file = self._open_file(
                    source,
                    self.options.get("decimal"),
                    self.options.get("encoding"),
                    download_options,
                )
                options = self._get_role_options(role)
                with source_file.add_encoding_to_errors():
                    selection = select_tables(source_file, selector, options, column_names)
                    sheet_names = selection.sheet_names
                    yield selection
        except CapmError as error:
            fixes = (self._adapt_fix(fix, address, role, sheet_names) for fix in error.fixes)
            raise CapmError(error.problem, error.advice, *fixes, subject=error.subject) from None

    def _get_role_options(self, role: str) -> ReadOptions:
        """Return the options for a role. Those that locate data apply only to the assets."""
        if role == ASSETS:
            return self.options
        decimal = self.options.get("decimal")
        if role in RATE_ROLES:
            decimal = decimal or ANY_DECIMAL_SEPARATOR
        return {"dayfirst": self.options.get("dayfirst"), "decimal": decimal}

    def _adapt_fix(self, fix: Fix, address: str, role: str, sheet_names: list[str]) -> Fix:
        """Convert a reader's fix to one that changes only this file, in this role."""
        if fix.option in _LOCATION_OPTIONS and fix.value is not None:
            return _adapt_location_fix(fix, address, role, sheet_names)
        if fix.option != "units":
            return fix
        if role in RATE_ROLES:
            return fix._replace(option=f"{role}_units")
        declared_units = self.units if isinstance(self.units, dict) else {ASSETS: self.units}
        new_units = declared_units | {role: fix.value}
        units_by_role = {name: units for name, units in new_units.items() if units}
        return fix if list(units_by_role) == [ASSETS] else fix._replace(value=units_by_role)


def _adapt_location_fix(fix: Fix, address: str, role: str, sheet_names: list[str]) -> Fix:
    """Express a fix of `sheet`, `cells` or `column` as a new address for the file."""
    path, _, old_selector = address.partition("::")
    selector = str(fix.value)
    if fix.option == "column" and old_selector and len(sheet_names) == 1 and sheet_names[0]:
        selector = f"{sheet_names[0]}!{selector}"
    new_address = f"{path}::{selector}"
    if role in (MARKET, *RATE_ROLES):
        return fix._replace(option=role, value=new_address)
    return Fix("file", new_address, f"as the file {fix.purpose}".strip())
