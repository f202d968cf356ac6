"""The formulas in a peer's row of the WACC sheet."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pandas_capm.report.formulas import build_pair_count, build_slope_standard_error
from pandas_capm.report.study import formulas
from pandas_capm.report.study.formulas import LiveText
from pandas_capm.report.study.layout import WACC_SHEET, StudyLayout, select_adjustment
from pandas_capm.report.study.peers_sheet import list_leverage_ranges
from pandas_capm.valuation.descriptions import SUPPLIED_BETA_NOTE


class PeerFormulas(NamedTuple):
    """The formulas of one peer. A field of `StudyLayout.wacc_fields` without one is a constant."""

    formula_by_field: Mapping[str, str]
    note: LiveText


def list_peer_formulas(layout: StudyLayout) -> list[PeerFormulas]:
    """Return the formulas of each peer of a study, which refer to its Returns and Peers sheets."""
    leverage_ranges = list_leverage_ranges(layout) if layout.has_leverage else []
    peer_formulas = []
    for peer_index in range(len(layout.peers)):
        formula_by_field = _build_regression_formulas(layout, peer_index)
        if layout.has_leverage:
            formula_by_field |= _build_leverage_formulas(layout, peer_index, leverage_ranges)
        note = _build_note(layout, peer_index, formula_by_field)
        peer_formulas.append(PeerFormulas(formula_by_field, note))
    return peer_formulas


def build_adjusted_beta(layout: StudyLayout, cells: Mapping[str, str]) -> str:
    """Return the expression of the adjusted beta of the peer that has these `cells`."""
    weight, shift = select_adjustment(layout.peer_betas)
    return f"{weight!r}*{cells['raw_beta']}+{shift!r}"


def build_used_beta(cells: Mapping[str, str]) -> str:
    """Return the expression that selects a peer's raw or adjusted beta."""
    return f'IF(Beta_basis="Adjusted",{cells["adjusted_beta"]},{cells["raw_beta"]})'


def build_asset_beta(cells: Mapping[str, str]) -> str:
    """Return the expression of a peer's unlevered beta, or "n/a" if it lacks an input."""
    asset_beta = formulas.build_unlevered_beta(cells["beta"], cells["leverage"], has_leverage=True)
    # The comparison propagates an error value to the WACC, where ISNUMBER would drop the peer.
    has_beta = f'{cells["beta"]}<>"",{cells["beta"]}<>"n/a"'
    return f'IF(AND({has_beta},ISNUMBER({cells["leverage"]})),{asset_beta},"n/a")'


def _build_note(layout: StudyLayout, peer_index: int, formula_fields: Iterable[str]) -> LiveText:
    """Return a peer's exclusion, any overtyped formula and its flags, separated by semicolons."""
    peer, cells = layout.peers.iloc[peer_index], layout.get_peer_cells(peer_index, WACC_SHEET)
    flags = peer["reason"] or peer["flags"]
    if not math.isnan(peer["beta_override"]):
        flags = SUPPLIED_BETA_NOTE
    note = "; ".join(filter(None, ["" if peer["is_used"] else "excluded", flags]))
    return LiveText(build_note_expression(cells, formula_fields), note)


def build_note_expression(cells: Mapping[str, str], formula_fields: Iterable[str]) -> str:
    """Return the expression of a peer's note, which reports if any of its formulas is overtyped."""
    # Each part starts with a separator, of which the first is then removed.
    parts = [f'IF({cells["is_used"]}=1,"","; excluded")']
    checks = [formulas.build_is_formula(cells[name]) for name in formula_fields if name != "beta"]
    if checks:
        parts.append(f'IF(AND({",".join(checks)}),"","; formula overtyped")')
    fixed_flags = f'IF({cells["flags"]}="","","; "&{cells["flags"]})'
    parts.append(f'IF(ISNUMBER({cells["supplied_beta"]}),"; {SUPPLIED_BETA_NOTE}",{fixed_flags})')
    return f'REPLACE({"&".join(parts)},1,2,"")'


def _build_regression_formulas(layout: StudyLayout, peer_index: int) -> dict[str, str]:
    if not layout.peers["is_fitted"].iloc[peer_index]:
        return {}
    cells = layout.get_peer_cells(peer_index, WACC_SHEET)
    y, x = layout.get_regression_ranges(peer_index)
    return {
        "raw_beta": f"=SLOPE({y},{x})",
        "raw_beta_se": f"={build_slope_standard_error(y, x, cells['n'])}",
        "n": f"={build_pair_count(y, x)}",
        "r2": f"=RSQ({y},{x})",
        "adjusted_beta": f"={build_adjusted_beta(layout, cells)}",
        "beta": f"={build_used_beta(cells)}",
    }


def _build_leverage_formulas(
    layout: StudyLayout, peer_index: int, leverage_ranges: list[str]
) -> dict[str, str]:
    cells, ratios = layout.get_peer_cells(peer_index, WACC_SHEET), leverage_ranges[peer_index]
    formula_by_field = {
        "debt_to_equity": f'=IF(COUNT({ratios})=ROWS({ratios}),AVERAGE({ratios}),"n/a")',
        "unlevered": f"={build_asset_beta(cells)}",
    }
    has_target_tax = "tax" not in layout.result.peer_table.headings
    if has_target_tax and not math.isnan(layout.peers["tax"].iloc[peer_index]):
        formula_by_field["tax"] = "=Target_tax_rate"
    return formula_by_field
