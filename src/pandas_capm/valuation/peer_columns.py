"""Decide which column of a peers table has each role, including the components of debt."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.argument_checks import build_value_error, suggest_names
from pandas_capm.errors import CapmError
from pandas_capm.io.extraction.peers import NO_BALANCE_SHEET_FIX
from pandas_capm.valuation.peer_headings import (
    AMOUNT_COLUMNS,
    BALANCE_SHEET_COLUMNS,
    DEBT_COLUMNS,
    check_for_typos,
    check_same_units,
    group_headings,
    match_heading,
    match_headings,
    normalize_heading,
)

_NAME_COLUMNS = ("asset", "identifier", "company")
_COMPONENT_COLUMNS = ("leases", "preferred")  # used only if `debt_columns` names them
# The evidence that a row is the header of a peers table, the strongest first.
_STANDARD_AMOUNTS, _ANY_AMOUNTS, _EQUITY, _NAME_AND_ATTRIBUTE, _NAME = range(5)


@dataclass(frozen=True)
class PeerColumns:
    """The caller's headings for the columns of a peers table."""

    headings: dict[str, Hashable]  # by standard name, except for the columns of names
    name_headings: dict[str, list[Hashable]]  # for "asset", "identifier" and "company"
    # The columns to sum as debt. Each maps to "debt", "net debt", or "" if it may be blank.
    debt_kinds: dict[Hashable, str]


@dataclass(frozen=True)
class PeerFileSchema:
    """The meaning of the headings in a file, for `read_peers`."""

    debt_columns: Any
    needs_balance_sheet: bool

    @property
    def header_ranks(self) -> Sequence[int]:
        if not self.needs_balance_sheet:
            return range(_NAME + 1)
        return range((_ANY_AMOUNTS if self.debt_columns is None else _EQUITY) + 1)

    def rank_header(self, headings: Sequence[str]) -> int | None:
        matches = match_headings(headings).values()
        names = {match.column_name for match in matches}
        if _has_amounts({match.column_name for match in matches if not match.is_alias}):
            return _STANDARD_AMOUNTS
        if _has_amounts(names):
            return _ANY_AMOUNTS
        if "equity" in names and len(headings) > 1:
            return _EQUITY
        if names.isdisjoint((*_NAME_COLUMNS, "beta_override")):
            return None
        return _NAME_AND_ATTRIBUTE if len(names - {"date"}) > 1 else _NAME

    def classify_headings(self, headings: Sequence[str]) -> list[str | None]:
        names = {heading: match.column_name for heading, match in match_headings(headings).items()}
        if (
            self.needs_balance_sheet
            and self.debt_columns is not None
            and "equity" in names.values()
        ):
            names |= dict.fromkeys(_resolve_debt_columns(self.debt_columns, headings), "debt")
        return [names.get(heading) for heading in headings]


def select_columns(
    all_headings: Sequence[Hashable], debt_columns: Any, *, needs_balance_sheet: bool
) -> PeerColumns:
    """Assign the headings to roles. Net debt replaces debt and cash."""
    debt_kinds: dict[Hashable, str] = {}
    ignored_columns: list[str] = [*_COMPONENT_COLUMNS]
    if not needs_balance_sheet:
        ignored_columns += BALANCE_SHEET_COLUMNS
    elif debt_columns is not None:
        debt_kinds = _resolve_debt_columns(debt_columns, all_headings)
        ignored_columns += DEBT_COLUMNS
    headings_by_column = group_headings(all_headings, ignored_columns)
    other_headings = [heading for heading in all_headings if heading not in debt_kinds]
    check_for_typos(other_headings, [*headings_by_column, *ignored_columns])

    name_headings = {name: headings_by_column.pop(name, []) for name in _NAME_COLUMNS}
    headings = {name: candidates[0] for name, candidates in headings_by_column.items()}
    if "net debt" in headings:
        headings.pop("debt", None)
    debt_kinds |= {headings[name]: name for name in DEBT_COLUMNS if name in headings}
    if "net debt" in debt_kinds.values():
        headings.pop("cash", None)
    if needs_balance_sheet and not (debt_kinds and "equity" in headings):
        raise CapmError(
            f"the peers table has no column {'equity' if debt_kinds else 'debt'!r}.",
            "It requires the columns asset, debt, tax and equity (at market value).",
            *([] if debt_kinds or "equity" in headings else [NO_BALANCE_SHEET_FIX]),
        )
    amount_headings = [headings[name] for name in AMOUNT_COLUMNS if name in headings]
    check_same_units(list(dict.fromkeys([*debt_kinds, *amount_headings])))
    return PeerColumns(headings, name_headings, debt_kinds)


def _has_amounts(column_names: set[str]) -> bool:
    numeric_names = column_names.intersection(BALANCE_SHEET_COLUMNS)
    return len(numeric_names) > 1 and numeric_names != {"tax", "cash"}


def _resolve_debt_columns(debt_columns: Any, headings: Sequence[Hashable]) -> dict[Hashable, str]:
    """Return `PeerColumns.debt_kinds` for the argument `debt_columns`."""
    debt_kinds: dict[Hashable, str] = {}
    for name in _list_debt_names(debt_columns, headings):
        heading = _find_debt_heading(name, headings)
        kind = _classify_heading(heading)
        if kind not in ("", *DEBT_COLUMNS, *_COMPONENT_COLUMNS):
            raise _build_debt_error(
                f"names {heading!r}, which is the column for {kind}.",
                "List only debt and claims like it, such as leases.",
            )
        if heading in debt_kinds:
            raise _build_debt_error(f"names the column {heading!r} twice.", "List it once.")
        if normalize_heading(heading).startswith(("netborrowing", "netfinancial")):
            kind = "net debt"
        debt_kinds[heading] = kind if kind in DEBT_COLUMNS else ""

    totals = [heading for heading, kind in debt_kinds.items() if kind]
    if len(totals) > 1 and "net debt" in debt_kinds.values():
        raise _build_debt_error(
            f"names {totals[0]!r} and {totals[1]!r}, which would count debt twice.",
            "List one of them.",
        )
    return debt_kinds


def _list_debt_names(debt_columns: Any, headings: Sequence[Hashable]) -> Iterable[Hashable]:
    if isinstance(debt_columns, str):
        if debt_columns in headings:
            return [debt_columns]
        return [name.strip() for name in debt_columns.split(",")]
    is_list = isinstance(debt_columns, list | tuple | pd.Index | pd.Series | np.ndarray)
    names = list(debt_columns) if is_list and getattr(debt_columns, "ndim", 1) == 1 else []
    if not names or not all(isinstance(name, str | int) for name in names):
        expected = 'a list of columns of the peers table, such as ["debt", "leases"]'
        raise build_value_error("debt_columns", debt_columns, expected)
    return names


def _find_debt_heading(name: Hashable, headings: Sequence[Hashable]) -> Hashable:
    candidates = _find_matching_headings(name, headings)
    if not candidates:
        raise _build_debt_error(
            f"names {name!r}, which is not a column of the peers table.",
            suggest_names(name, headings),
        )
    if len(candidates) > 1:
        raise _build_debt_error(
            f"names {name!r}, which can be {candidates[0]!r} or {candidates[1]!r}.",
            "Give the whole heading of each column to include.",
        )
    return candidates[0]


def _find_matching_headings(name: Hashable, headings: Sequence[Hashable]) -> list[Hashable]:
    """Return the headings that equal `name`: in any case, else without units, else in meaning."""
    text, key = str(name).strip().casefold(), normalize_heading(name)
    named_headings = [heading for heading in headings if heading != ""]
    return (
        [heading for heading in named_headings if str(heading).strip().casefold() == text]
        or [heading for heading in named_headings if key and normalize_heading(heading) == key]
        or [
            heading
            for heading in named_headings
            if key and normalize_heading(_classify_heading(heading)) == key
        ]
    )


def _classify_heading(heading: Hashable) -> str:
    match = match_heading(heading)
    return "" if match is None else match.column_name


def _build_debt_error(problem: str, advice: str) -> CapmError:
    return CapmError(problem, advice, subject=("debt_columns", None))
