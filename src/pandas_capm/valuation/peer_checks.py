"""Check the peer group, its table and its indexes for data that are valid but doubtful."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pandas_capm.argument_checks import join_truncated
from pandas_capm.io.peers_template import find_price_date
from pandas_capm.timeseries.frequency import format_day
from pandas_capm.timeseries.trading_calendar import MAX_CLOSURE_DAYS
from pandas_capm.validation import thresholds
from pandas_capm.valuation.check_definitions import InputFinding
from pandas_capm.valuation.equity_cost import NORMAL_CRITICAL_VALUE
from pandas_capm.valuation.group_beta import MAX_PEERS_IN_MESSAGE, GroupBeta
from pandas_capm.valuation.known_indexes import implies_other_currency, is_multi_currency_index
from pandas_capm.valuation.peer_betas import PeerBetas
from pandas_capm.valuation.peer_financials import PeerFinancials
from pandas_capm.valuation.peer_headings import match_heading, normalize_heading
from pandas_capm.valuation.peer_table import PeerTable
from pandas_capm.valuation.peer_units import find_large_components, find_small_cash, find_small_debt

# The longest time from a period's end to a valuation date on which the next period is incomplete.
_MAX_WINDOW_LAG_DAYS = {"D": 6, "W": 7, "M": 31, "Q": 92, "Y": 366}


def detect_peer_findings(
    group: GroupBeta, table: PeerTable, financials: PeerFinancials
) -> list[InputFinding]:
    """Return the findings."""
    return [
        *_check_peer_group(group, financials.compute_ages(group.peer_betas.valuation_day)),
        *_check_figures(group, table, financials),
        *_check_high_leverage(group, financials),
        *_check_small_amounts(group, table, financials),
        *_check_unused_columns(table),
        *_check_indexes(group.peer_betas),
    ]


def _check_peer_group(group: GroupBeta, data_ages: pd.Series[float]) -> Iterator[InputFinding]:
    betas, selected_beta = group.included_peers["unlevered"], group.assumptions.selected_beta
    if selected_beta is not None and not betas.min() <= selected_beta <= betas.max():
        values = f"{selected_beta:.2f}, against {betas.min():.2f} to {betas.max():.2f}"
        yield InputFinding("unusual_selection", values)
    if abs(group.unlevered_beta) < NORMAL_CRITICAL_VALUE * group.standard_error:
        values = f"{group.unlevered_beta:.2f}, with a standard error of {group.standard_error:.2f}"
        yield InputFinding("insignificant_beta", values)
    if len(betas) < thresholds.MIN_PEER_COUNT:
        yield InputFinding("few_peers", "")

    ages = data_ages[betas.index]
    is_flagged_by_check = {
        "late_peer_data": ages < 0,
        "old_peer_data": ages > thresholds.MAX_PEER_DATA_AGE_DAYS,
    }
    for check_name, is_flagged in is_flagged_by_check.items():
        if is_flagged.any():
            names = join_truncated(map(str, ages.index[is_flagged]), MAX_PEERS_IN_MESSAGE)
            yield InputFinding(check_name, names)


def _check_figures(
    group: GroupBeta, table: PeerTable, financials: PeerFinancials
) -> Iterator[InputFinding]:
    """Report a template's market values of another date, and blank cash beside other peers'."""
    if not group.assumptions.has_leverage:
        return
    rows = financials.rows[financials.rows["peer"].isin(group.included_peers.index)]
    valuation_date = pd.Timestamp(format_day(group.peer_betas.valuation_day))
    names_by_check: dict[str, list[object]] = {"price_date": [], "blank_cash": []}
    for row in rows.drop_duplicates("peer", keep="last").to_dict("records"):
        price_date = find_price_date(row["source"])
        if price_date and not 0 <= (valuation_date - price_date).days <= MAX_CLOSURE_DAYS:
            names_by_check["price_date"].append(row["peer"])

    if "cash" in table.numbers and rows["cash"].any():
        is_filled = ~table.numbers["cash"].is_blank[table.rows["cell_index"]]
        has_cash = np.bincount(table.rows["peer_index"], is_filled) > 0
        names_by_check["blank_cash"] += list(group.peers.index[group.peers["included"] & ~has_cash])
    for check_name, names in names_by_check.items():
        if names:
            yield InputFinding(check_name, join_truncated(map(str, names), MAX_PEERS_IN_MESSAGE))


def _check_high_leverage(group: GroupBeta, financials: PeerFinancials) -> Iterator[InputFinding]:
    """Report debt that is possible, but so large that its units may differ from equity's."""
    if not group.assumptions.has_leverage:
        return
    ratios = group.included_peers["debt_to_equity"]
    median_ratio, max_ratio = ratios.median(), thresholds.MAX_TYPICAL_PEER_DEBT_TO_EQUITY
    if median_ratio > max_ratio and group.unlevered_beta < thresholds.MIN_TYPICAL_UNLEVERED_BETA:
        values = f"median net debt / equity {median_ratio:.0%}, beta {group.unlevered_beta:.2f}"
        yield InputFinding("high_peer_leverage", values)
    outliers = ratios[ratios > max(max_ratio, thresholds.MAX_PEER_LEVERAGE_MULTIPLE * median_ratio)]
    if len(outliers):
        texts = (f"{ratio:,.0%} for {peer}" for peer, ratio in outliers.items())
        values = f"{join_truncated(texts, MAX_PEERS_IN_MESSAGE)}, against {median_ratio:.0%}"
        yield InputFinding("peer_leverage_outlier", values)

    rows = financials.rows[financials.rows["peer"].isin(ratios.index)]
    locations = [
        f"{heading!r} for {peer}"
        for heading, amounts in financials.debt_components.loc[rows.index].items()
        for peer in rows["peer"][find_large_components((amounts / rows["equity"]).to_numpy())]
        if peer not in outliers.index
    ]
    if locations:
        values = join_truncated(dict.fromkeys(locations), MAX_PEERS_IN_MESSAGE)
        yield InputFinding("debt_component_outlier", values)


def _check_small_amounts(
    group: GroupBeta, table: PeerTable, financials: PeerFinancials
) -> Iterator[InputFinding]:
    """Report debt, cash and equity whose ratios are possible, but suggest a data entry error."""
    if not group.assumptions.has_leverage:
        return
    if any(column.kind == "net debt" for column in table.debt_columns):
        return  # Debt and cash can cancel.
    rows = financials.rows[financials.rows["peer"].isin(group.included_peers.index)]
    debt_ratios = (rows["debt"] / rows["equity"]).to_numpy()
    cash_ratios = (rows["cash"] / rows["equity"]).to_numpy()
    is_flagged_by_check = {
        "small_debt": find_small_debt(debt_ratios, cash_ratios),
        "small_cash": find_small_cash(cash_ratios),
    }
    for check_name, is_flagged in is_flagged_by_check.items():
        if is_flagged.any():
            names = map(str, rows["peer"][is_flagged].unique())
            yield InputFinding(check_name, join_truncated(names, MAX_PEERS_IN_MESSAGE))


def _check_unused_columns(table: PeerTable) -> Iterator[InputFinding]:
    """Report each unused column whose heading suggests that it would change the result."""
    debt_kinds = {column.kind for column in table.debt_columns}
    has_balance_sheet = bool(table.debt_columns)
    lacks_total = has_balance_sheet and debt_kinds == {""}
    is_missing_by_column = {
        "debt": lacks_total,
        "net debt": lacks_total,
        "cash": has_balance_sheet and "net debt" not in debt_kinds and "cash" not in table.headings,
        "currency": "currency" not in table.headings,
    }
    for label in table.unused_labels:
        match = match_heading(label)
        column_name = match.column_name if match else ""
        if sorted(normalize_heading(label)) == sorted("cash"):  # Its letters can be transposed.
            column_name = "cash"
        if is_missing_by_column.get(column_name):
            check_name = "omitted_debt" if column_name.endswith("debt") else f"unused_{column_name}"
            yield InputFinding(check_name, repr(label))
        elif has_balance_sheet and column_name in ("leases", "preferred"):
            yield InputFinding(f"unused_{column_name}", repr(label))


def _check_indexes(peer_betas: PeerBetas) -> Iterator[InputFinding]:
    if not peer_betas.fits:
        return
    last_date = peer_betas.period_end_dates[-1]
    lag_days = peer_betas.valuation_day - (last_date - pd.Timestamp(0)).days
    if lag_days > _MAX_WINDOW_LAG_DAYS[peer_betas.frequency.code]:
        yield InputFinding("early_window", f"on {last_date:%Y-%m-%d}")

    currency_by_index = {
        fit.group.market_name: fit.group.market_currency for fit in peer_betas.fits
    }
    flagged_indexes = [
        f"{name} in {code}"
        for name, code in currency_by_index.items()
        if code
        and code not in str(name).upper()
        and implies_other_currency(name, code)
        and not is_multi_currency_index(name)
    ]
    if flagged_indexes:
        yield InputFinding("index_currency", ", ".join(flagged_indexes))
