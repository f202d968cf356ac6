"""Find the peers' names in a peers table."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.argument_checks import join_truncated
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import BoolArray
from pandas_capm.valuation.peer_cells import format_cell, format_cells
from pandas_capm.valuation.peer_headings import normalize_heading

_COMPANY_KEYS = ("company", "companyname", "name")
_MAX_CELLS_IN_MESSAGE = 4


class PeerNames(NamedTuple):
    """The name in each row, and the columns of names."""

    labels: pd.Index[Any]
    is_unnamed: BoolArray  # If so, the row's label is its company, or "".
    asset_heading: Hashable | None  # None for the index
    company_heading: Hashable | None


def select_peer_names(
    table: pd.DataFrame, name_headings: Mapping[str, Sequence[Hashable]], price_keys: set[str]
) -> PeerNames:
    """Select the column of names, or the index, that matches the most price columns."""
    company_headings = [
        heading
        for key in _COMPANY_KEYS
        for heading in name_headings["asset"]
        if normalize_heading(heading) == key
    ]
    company_headings += name_headings["company"]
    heading = _select_asset_heading(table, name_headings, company_headings, price_keys)
    cells = _get_name_cells(table, heading)
    is_unnamed = np.array(format_cells(cells), object) == ""
    company_heading = next((other for other in company_headings if other != heading), None)
    labels = [cell.strip() if isinstance(cell, str) else cell for cell in cells.tolist()]
    for row in np.flatnonzero(is_unnamed).tolist():
        company = None if company_heading is None else table[company_heading].iloc[row]
        labels[row] = format_cell(company)
    index = pd.Index(labels, name="asset", tupleize_cols=False)
    return PeerNames(index, is_unnamed, heading, company_heading)


def check_peers_are_named(table: pd.DataFrame, names: PeerNames, is_peer: BoolArray) -> None:
    """Raise a CapmError if a peer's row has no asset name.

    The message quotes the row, because its position in `table` is not its number in a file.
    """
    unnamed_rows = np.flatnonzero(names.is_unnamed & is_peer).tolist()
    if not unnamed_rows:
        return
    row = unnamed_rows[0]
    location = f"the row after {names.labels.tolist()[row - 1]!r}" if row else "the first row"
    cells = join_truncated(filter(None, format_cells(table.iloc[row])), _MAX_CELLS_IN_MESSAGE)
    raise CapmError(
        f"the peers table has no asset name in {location} ({cells or 'blank'}).",
        "Enter the name of the peer's price column in each of its rows, or remove the row.",
    )


def _select_asset_heading(
    table: pd.DataFrame,
    name_headings: Mapping[str, Sequence[Hashable]],
    company_headings: Sequence[Hashable],
    price_keys: set[str],
) -> Hashable | None:
    """Return the heading of the peers' names, or None for the index."""

    def count_price_matches(heading: Hashable | None) -> int:
        texts = format_cells(_get_name_cells(table, heading))
        return sum(text.casefold() in price_keys for text in texts)

    index_candidates = [] if isinstance(table.index, pd.RangeIndex) else [None]
    aliases = [*name_headings["identifier"], *name_headings["company"]]
    for candidates in ([*name_headings["asset"], *index_candidates], aliases):
        match_counts = list(map(count_price_matches, candidates))
        if any(match_counts):
            return candidates[match_counts.index(max(match_counts))]

    # No name has prices, as in a table of supplied betas.
    candidates = [heading for heading in name_headings["asset"] if heading not in company_headings]
    candidates += name_headings["identifier"]
    if table.index.inferred_type == "string":
        candidates.append(None)
    candidates += [*company_headings, *index_candidates]
    if not candidates:
        raise CapmError(
            "the peers table has no column 'asset'.",
            "Add one with the name of each peer's price column.",
        )
    return candidates[0]


def _get_name_cells(
    table: pd.DataFrame, heading: Hashable | None
) -> pd.Series[Any] | pd.Index[Any]:
    return table.index if heading is None else table[heading]
