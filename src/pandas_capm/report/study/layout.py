"""The positions of the peers' values, by which the study's sheets refer to each other."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from pandas_capm.data.presets import ADJUSTMENTS
from pandas_capm.io.address import format_column_letters
from pandas_capm.report.writer import to_cell_reference, to_column_range
from pandas_capm.valuation.peer_betas import PeerBetas
from pandas_capm.valuation.study import StudyResult

WACC_SHEET = "WACC"
PEERS_SHEET = "Peers"
CALCULATIONS_SHEET = "Calculations"
RETURNS_SHEET = "Returns"
EXCLUDED_SUFFIX = " (excluded)"

# The WACC and Calculations sheets have a row per peer. Each field is one column of one of them.
_REGRESSION_FIELDS = ("raw_beta", "raw_beta_se", "n", "r2", "adjusted_beta")
_LEVERAGE_FIELDS = ("debt_to_equity", "tax", "unlevered")
_CALCULATION_FIELDS = (
    "name",
    "is_used",  # 1 if "include_input" is 1, and the peer has a beta and any segment a weight
    "segment_number",  # the row of its segment, from 1, or 0 if it has none
    "supplied_beta",  # "beta" if that is a number that was typed, and else ""
    "leverage",
    "unlevered",
    "is_in_portfolio",  # 1 if its returns are in the portfolio that gives the standard error
    "portfolio_weight",
    "unlevered_weight",
    "original_unlevered_weight",
    "original_raw_beta",
    "data_age",  # in days, at the valuation date
    "beta_margin_of_error",  # the half-width of the 95% confidence interval
    "group_beta",
    "flags",
    "chart_label",
    "scatter_chart_title",
)
FIRST_CALCULATION_ROW = 4

# The Returns sheet has a row per period, below three rows that describe each peer.
INDEX_NUMBER_ROW = 3
WEIGHT_ROW = 4
LEVERAGE_ROW = 5
FIRST_RETURN_ROW = 7
TOTAL_WEIGHT_COLUMN = 1
MEAN_PEER_RETURN_COLUMN = 2
MEAN_INDEX_RETURN_COLUMN = 3
# LibreOffice calculates adjacent columns together. The blank column separates the means from the
# returns on which they depend.
SPACER_COLUMN = 4
_FIRST_INDEX_COLUMN = SPACER_COLUMN + 1


class _FieldPosition(NamedTuple):
    """The cell of a field for the first peer."""

    sheet_name: str
    first_row: int
    column: int


@dataclass(frozen=True)
class StudyLayout:
    """A study, and the cell references that depend on its peers.

    A `peer_index` is a position in `peers`.
    """

    result: StudyResult
    first_peer_row: int  # on the WACC sheet

    @property
    def peer_betas(self) -> PeerBetas:
        return self.result.group.peer_betas

    @property
    def has_leverage(self) -> bool:
        return self.result.assumptions.has_leverage

    @property
    def segment_count(self) -> int:
        return len(self.result.group.segments)

    @cached_property
    def peers(self) -> pd.DataFrame:
        """`GroupBeta.peers` in display order, with the columns named as the sheets' fields.

        The order is by segment, except that peers without an unlevered beta come last, so that the
        chart can omit them.
        """
        group = self.result.group
        peers = group.peers.rename(columns={"included": "is_used"})
        if self.has_leverage:  # The workbook requires a tax rate, whichever formula is selected.
            peers.loc[peers["tax"].isna(), ["leverage", "unlevered"]] = float("nan")
        peers = peers.assign(
            include_input=peers["include"] & peers["unlevered"].notna(),
            chart_label=[
                str(name) if is_used else f"{name}{EXCLUDED_SUFFIX}"
                for name, is_used in peers["is_used"].items()
            ],
            segment_number=group.segments.index.get_indexer(pd.Index(peers["segment"])) + 1,
            portfolio_weight=group.portfolio_weights,
            is_fitted=peers["raw_beta"].notna(),
        )
        peers = peers.sort_values("segment_number", kind="stable")
        return peers.sort_values("unlevered", key=pd.isna, kind="stable")

    @cached_property
    def wacc_fields(self) -> list[str]:
        """The columns of the peers table on the WACC sheet."""
        fields = ["display_name", "include_input"]
        if self.peer_betas.fits:
            fields += _REGRESSION_FIELDS
        fields.append("beta")
        if self.has_leverage:
            fields += _LEVERAGE_FIELDS
        if self.peers["segment"].any():
            fields.append("segment")
        return [*fields, "note"]

    @cached_property
    def calculation_fields(self) -> list[str]:
        """The columns of the peers table on the Calculations sheet."""
        return [field for field in _CALCULATION_FIELDS if field not in self.wacc_fields]

    @cached_property
    def index_names(self) -> list[Hashable]:
        return list(dict.fromkeys(fit.group.market_name for fit in self.peer_betas.fits))

    @cached_property
    def _position_by_field(self) -> dict[str, _FieldPosition]:
        positions = {}
        for column, field in enumerate(self.calculation_fields):
            positions[field] = _FieldPosition(CALCULATIONS_SHEET, FIRST_CALCULATION_ROW, column)
        for column, field in enumerate(self.wacc_fields):
            positions[field] = _FieldPosition(WACC_SHEET, self.first_peer_row, column)
        return positions

    def get_peer_cells(self, peer_index: int, current_sheet: str = "") -> dict[str, str]:
        """Return a peer's cell for each field, as written in a formula on `current_sheet`."""
        cells = {}
        for field, (sheet_name, first_row, column) in self._position_by_field.items():
            cell = to_cell_reference(first_row + peer_index, column)
            cells[field] = cell if sheet_name == current_sheet else f"{sheet_name}!{cell}"
        return cells

    def get_field_range(self, field: str, peer_count: int | None = None) -> str:
        """Return the range of a field for all the peers, or for the first `peer_count`."""
        sheet_name, first_row, column = self._position_by_field[field]
        return to_column_range(sheet_name, column, first_row, peer_count or len(self.peers))

    def get_index_column(self, index_name: Hashable) -> int:
        """Return the column of an index on the Returns sheet."""
        return _FIRST_INDEX_COLUMN + self.index_names.index(index_name)

    def get_peer_column(self, peer_index: int) -> int:
        """Return the column of a peer on the Returns sheet."""
        return _FIRST_INDEX_COLUMN + len(self.index_names) + peer_index

    def get_returns_range(self, column: int) -> str:
        """Return the range of all the periods in one column of the Returns sheet."""
        period_count = len(self.peer_betas.returns.peers)
        return to_column_range(RETURNS_SHEET, column, FIRST_RETURN_ROW, period_count)

    def get_regression_ranges(self, peer_index: int) -> tuple[str, str]:
        """Return the ranges of a peer's returns and of its index's returns."""
        index_column = self.get_index_column(self.peers["market"].iloc[peer_index])
        peer_column = self.get_peer_column(peer_index)
        return self.get_returns_range(peer_column), self.get_returns_range(index_column)

    def get_peer_row_range(self, row: int) -> str:
        """Return the absolute range of all the peers in one row of the Returns sheet."""
        first_letters = format_column_letters(self.get_peer_column(0))
        last_letters = format_column_letters(self.get_peer_column(len(self.peers) - 1))
        return f"${first_letters}${row + 1}:${last_letters}${row + 1}"


def select_adjustment(peer_betas: PeerBetas) -> tuple[float, float]:
    """Return the (weight, shift) of the adjusted beta, which is shown even if it is not used."""
    is_raw = peer_betas.preset.adjustment == "raw"
    return ADJUSTMENTS["adjusted"] if is_raw else peer_betas.adjustment


def format_peer_name(name: Hashable, company: str) -> str:
    """Return the company's name followed by the name of its prices, or only the latter."""
    return f"{company} ({name})" if company and company != str(name) else str(name)
