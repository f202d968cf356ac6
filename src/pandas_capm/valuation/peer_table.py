"""Validate the structure of the peers table, and group its rows by peer.

`peer_financials` validates the numbers, because the valuation date determines which are used.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import IntArray
from pandas_capm.numeric import format_value
from pandas_capm.validation.thresholds import MAX_PEER_COUNT, MAX_PEER_ROW_COUNT
from pandas_capm.valuation.peer_cells import (
    NumberColumn,
    format_cells,
    infer_decimal,
    normalize_switch,
    parse_day_column,
    parse_number_column,
    parse_switches,
)
from pandas_capm.valuation.peer_columns import PeerColumns, select_columns
from pandas_capm.valuation.peer_headings import match_heading
from pandas_capm.valuation.peer_names import check_peers_are_named, select_peer_names
from pandas_capm.valuation.summary_rows import find_summary_rows

_FIGURE_COLUMNS: Sequence[str] = ("cash", "equity", "tax")
_TEXT_COLUMNS = ("company", "segment", "currency", "market")


class DebtColumn(NamedTuple):
    """A column that is debt, or one component of it."""

    heading: Hashable
    kind: str  # "debt", "net debt", or "" for a component that may be blank
    numbers: NumberColumn


class _Records(NamedTuple):
    """The caller's rows other than summary rows, and the peer of each."""

    cells: pd.DataFrame
    headings: Mapping[str, Hashable]
    peers: pd.Index[Any]
    peer_indices: IntArray


@dataclass(frozen=True)
class PeerTable:
    """A validated peers table, and how the caller's table was interpreted.

    `data` has a row per peer, in table order. Its columns are "include", "company", "segment",
    "currency", "market" and "has_beta_override". A blank text is "".
    """

    data: pd.DataFrame
    headings: Mapping[str, Hashable]  # the caller's heading of each standard column that was used
    unused_labels: Sequence[Hashable]  # of the columns and the summary rows that were ignored

    # The other fields are for `select_financials`. `rows` is sorted by peer and date, and has the
    # columns "peer_index", "day", "date_text", "source" and "cell_index", which indexes `numbers`.
    rows: pd.DataFrame
    numbers: Mapping[str, NumberColumn]  # "cash", "equity", "tax" and "beta_override", if present
    debt_columns: Sequence[DebtColumn]  # empty if no balance sheet is needed
    lists_debt_components: bool
    default_tax_rate: float | None


def parse_peer_table(
    table: Any,
    price_labels: Iterable[Hashable],
    *,
    debt_columns: Any = None,
    default_tax_rate: float | None = None,
    needs_balance_sheet: bool = True,
) -> PeerTable:
    """Validate the argument `peers`. `price_labels` identify the column of peer names."""
    _check_shape(table)
    table = _convert_index_levels(table)
    price_keys = {str(label).strip().casefold() for label in price_labels}
    columns = select_columns(
        list(table.columns), debt_columns, needs_balance_sheet=needs_balance_sheet
    )
    names = select_peer_names(table, columns.name_headings, price_keys)
    headings = dict(columns.headings)
    if names.company_heading is not None:
        headings["company"] = names.company_heading

    numbers, debt_numbers = _parse_numbers(table, columns)
    has_override = np.zeros(len(table), bool)
    if "beta_override" in numbers:
        has_override = ~numbers["beta_override"].is_blank
    keys = [_normalize_text(str(label)) for label in names.labels.tolist()]
    figures = {
        name: numbers[name].values for name in ("equity", "beta_override") if name in numbers
    }
    figures.setdefault("beta_override", np.full(len(table), np.nan))
    has_prices = np.array([key in price_keys for key in keys])
    is_summary_row = find_summary_rows(keys, pd.DataFrame(figures), has_prices, names.is_unnamed)
    check_peers_are_named(table, names, ~is_summary_row)
    cell_indices = np.flatnonzero(~is_summary_row)
    if "tax" in numbers and numbers["tax"].is_blank[cell_indices].all():
        del numbers["tax"], headings["tax"]

    peer_indices, _ = pd.factorize(np.array(keys, object)[cell_indices])
    peers = names.labels[cell_indices[np.unique(peer_indices, return_index=True)[1]]]
    _check_peer_count(len(peers))
    records = _Records(table.iloc[cell_indices], headings, peers, peer_indices)
    rows = _build_rows(records).assign(cell_index=cell_indices)
    data = _build_peer_data(records)
    data["has_beta_override"] = np.bincount(peer_indices, has_override[cell_indices]) > 0

    used_headings = [
        *headings.values(),
        *columns.debt_kinds,
        *columns.name_headings["asset"],
        names.asset_heading,
    ]
    unused_headings = [heading for heading in table.columns if heading not in used_headings]
    return PeerTable(
        data=data,
        headings=headings,
        unused_labels=[*unused_headings, *names.labels[is_summary_row].unique().tolist()],
        rows=rows.take(np.lexsort((rows["day"], peer_indices))),
        numbers=numbers,
        debt_columns=debt_numbers,
        lists_debt_components=debt_columns is not None,
        default_tax_rate=default_tax_rate,
    )


def _check_shape(table: Any) -> None:
    if not isinstance(table, pd.DataFrame):
        raise CapmError(
            f"the peers table must be a DataFrame or a file path, not {format_value(table)}."
        )
    if not 0 < len(table) <= MAX_PEER_ROW_COUNT:
        raise CapmError(
            f"the peers table has {len(table):,} rows.",
            f"List from 1 to {MAX_PEER_COUNT:,} peers, in at most {MAX_PEER_ROW_COUNT:,} rows.",
        )
    if table.columns.has_duplicates:
        heading = table.columns[table.columns.duplicated()][0]
        raise CapmError(
            f"the peers table has two columns named {heading!r}.", "Remove one of them."
        )


def _check_peer_count(peer_count: int) -> None:
    if not 0 < peer_count <= MAX_PEER_COUNT:
        raise CapmError(
            f"the peers table has {peer_count:,} peers.", f"List from 1 to {MAX_PEER_COUNT:,}."
        )


def _convert_index_levels(table: pd.DataFrame) -> pd.DataFrame:
    """Convert an index of dates, or the recognized levels of a MultiIndex, to columns."""
    levels = [
        name
        for name in dict.fromkeys(table.index.names)
        if (match := match_heading(name))
        and (match.column_name == "date" or table.index.nlevels > 1)
        and name not in table.columns
    ]
    return table.reset_index(levels) if levels else table


def _parse_numbers(
    table: pd.DataFrame, columns: PeerColumns
) -> tuple[dict[str, NumberColumn], list[DebtColumn]]:
    """Return `PeerTable.numbers` and `PeerTable.debt_columns`."""
    headings = {
        name: columns.headings[name] for name in _FIGURE_COLUMNS if name in columns.headings
    }
    decimal = table.attrs.get("decimal")  # set by `read_peers`
    if decimal not in (".", ","):
        decimal = infer_decimal(
            table[heading] for heading in [*columns.debt_kinds, *headings.values()]
        )
    if "beta_override" in columns.headings:
        headings["beta_override"] = columns.headings["beta_override"]
    numbers = {
        name: parse_number_column(table[heading], name, decimal)
        for name, heading in headings.items()
    }
    debt_columns = [
        DebtColumn(heading, kind, parse_number_column(table[heading], kind, decimal))
        for heading, kind in columns.debt_kinds.items()
    ]
    return numbers, debt_columns


def _build_rows(records: _Records) -> pd.DataFrame:
    """Return each row's peer, date and source. Each row of a repeated peer requires a date."""
    cells, headings, peers, peer_indices = records
    is_repeated = np.bincount(peer_indices)[peer_indices] > 1
    days, date_texts = np.full(len(cells), np.nan), [""] * len(cells)
    if "date" in headings:
        days, date_texts = parse_day_column(
            cells[headings["date"]], is_required=bool(is_repeated.any())
        )
    undated_rows = np.flatnonzero(is_repeated & np.isnan(days))
    if len(undated_rows):
        row = undated_rows[0]
        peer = peers.tolist()[peer_indices[row]]
        if "date" not in headings:
            raise CapmError(
                f"{peer!r} is in the peers table twice.",
                "Keep one row for each peer, or add a column 'date' for several balance sheets.",
            )
        value = repr(date_texts[row]) if date_texts[row] else "blank"
        raise CapmError(
            f"the column {headings['date']!r} is {value} for {peer!r}, "
            "which has several rows in the peers table.",
            "Enter the date of each balance sheet as YYYY-MM-DD, or keep one row for the peer.",
        )
    sources = format_cells(cells[headings["source"]]) if "source" in headings else ""
    return pd.DataFrame(
        {"peer_index": peer_indices, "day": days, "date_text": date_texts, "source": sources}
    )


def _build_peer_data(records: _Records) -> pd.DataFrame:
    """Return the columns that have one value for each peer."""
    cells, headings, peers, peer_indices = records
    peer_names = peers.tolist()

    def merge_column(name: str, normalize: Callable[[str], str]) -> list[str]:
        merged_texts = [""] * len(peers)
        if name not in headings:
            return merged_texts
        for index, text in zip(
            peer_indices.tolist(), format_cells(cells[headings[name]]), strict=True
        ):
            if not merged_texts[index]:
                merged_texts[index] = text
            elif text and normalize(text) != normalize(merged_texts[index]):
                raise CapmError(
                    f"the column {headings[name]!r} is both {merged_texts[index]!r} and {text!r} "
                    f"for {peer_names[index]!r} in the peers table.",
                    "Enter the same value in all rows of the peer, or in only one of them.",
                )
        return merged_texts

    is_included = parse_switches(merge_column("include", normalize_switch), peer_names, "include")
    is_excluded = parse_switches(merge_column("exclude", normalize_switch), peer_names, "exclude")
    texts = {name: merge_column(name, _normalize_text) for name in _TEXT_COLUMNS}
    data = pd.DataFrame(texts, peers, dtype=object)
    data.insert(0, "include", is_included & ~is_excluded)
    return data


def _normalize_text(text: str) -> str:
    """Return a key that ignores letter case and the way in which accents are encoded."""
    return unicodedata.normalize("NFC", text).casefold()
