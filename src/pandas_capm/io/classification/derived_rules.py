"""The rule that skips working columns, such as a moving average of another column.

The values decide. A heading only selects which of the tests are worth their time.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from pandas_capm.io.classification import column_relations, transformations
from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind, Columns
from pandas_capm.io.classification.transformations import LOGARITHM_TOLERANCE
from pandas_capm.io.detection.table import Column, DetectedTable
from pandas_capm.kernels.arrays import BoolArray, FloatArray

_MODEL_OUTPUT_PATTERN = re.compile(r"residuals?|predicted|fitted|abnormal|expected")
_FORMULA_HINT_PATTERN = re.compile(
    rf"\b({_MODEL_OUTPUT_PATTERN.pattern}|cum|cumul\w*|growth of|average|avg|mean"
    r"|squared?|deviations?|rebased|normali[sz]ed|indexed|lag|lagged|drawdown|ln|log)\b"
    r"|[\w)] ?(\^ ?2$|²|\* ?[\w(])|^1 ?\+ ?r"
)
_WINDOW_HINT_PATTERN = re.compile(
    r"(moving|rolling) ?(av|mean|beta|alpha|vol|st|corr|ret|sharpe|\d)"
    r"|\d ?-?(d|day|w|week|m|month)s? (vol|std|beta|corr|average|avg)"
    r"|\d[a-z]{0,5}[ -]?[se]?ma\b|\b[se]?ma ?\(?\d"
)
# In a wider table, only a column that has a hint or is very smooth is tested.
_MAX_FULLY_TESTED_COLUMNS = 30
_MAX_TESTED_COLUMNS = 200
_RECENT_ROW_COUNT = 64
# Consecutive changes have the same sign half of the time in prices, and 80% in a 5-day average.
_MIN_SMOOTH_FRACTION = 0.62
_MIN_VERY_SMOOTH_FRACTION = 0.7


def skip_derived_columns(table: DetectedTable, columns: Columns) -> Iterator[ColumnInfo]:
    """Skip each column whose values are computed from another column of the table."""
    candidates = [
        info
        for info in columns
        if not (info.field or info.kind is ColumnKind.RATES or info.column.cells.is_empty)
        if not info.is_skipped or (info.needs_warning and info.column.cells.is_numeric)
    ]
    if not candidates or len(columns) == 1:
        return
    is_narrow = len(columns) <= _MAX_FULLY_TESTED_COLUMNS
    min_fraction = _MIN_SMOOTH_FRACTION if is_narrow else _MIN_VERY_SMOOTH_FRACTION
    with np.errstate(all="ignore"):
        smooth_mask = _find_smooth_columns(
            table, [info.column for info in candidates], min_fraction
        )
        plain_columns = _find_plain_series(table, candidates) if is_narrow else set(candidates)
        suspects = (
            (info, is_smooth)
            for info, is_smooth in zip(candidates, smooth_mask.tolist(), strict=True)
            if is_smooth or info not in plain_columns or _has_hint(info)
        )
        reasons = {
            info: _find_derivation(info, is_smooth=is_smooth)
            for info, is_smooth in itertools.islice(suspects, _MAX_TESTED_COLUMNS)
        }
    for info, reason in reasons.items():
        if reason:
            yield info.mark_skipped(reason)


def _get_words(info: ColumnInfo) -> str:
    return info.column.heading.text.lower().replace("_", " ")


def _has_hint(info: ColumnInfo) -> bool:
    words = _get_words(info)
    return bool(_FORMULA_HINT_PATTERN.search(words) or _WINDOW_HINT_PATTERN.search(words))


def _find_plain_series(table: DetectedTable, columns: Sequence[ColumnInfo]) -> set[ColumnInfo]:
    """Return the prices that cannot be logarithms, and the returns that can only be returns."""
    last_row = table.history_rows[-1]
    last_values = np.array(
        [column.values[last_row] for column in table.columns if column.cells.is_numeric]
    )
    last_logs = np.concatenate([np.log(last_values), np.log10(last_values)])
    has_only_returns = len(columns) == len(table.columns) and all(
        info.kind is ColumnKind.RETURNS for info in columns
    )

    def is_plain(info: ColumnInfo) -> bool:
        if has_only_returns:
            return not column_relations.is_autocorrelated(
                column_relations.select_history(table, info.column)
            )
        if info.kind is not ColumnKind.PRICES:
            return False
        last_value = info.column.values[last_row]
        may_be_logarithm = (
            np.isnan(last_value) or (np.abs(last_logs - last_value) <= LOGARITHM_TOLERANCE).any()
        )
        return not may_be_logarithm

    return set(filter(is_plain, columns))


def _compute_sign_persistence(values: FloatArray) -> FloatArray:
    """Return the fraction of changes along the last axis that have the sign of the one before."""
    signs = np.sign(np.diff(values))
    same_counts = np.count_nonzero(signs[..., 1:] == signs[..., :-1], axis=-1)
    pair_counts = np.count_nonzero(np.isfinite(signs[..., 1:] + signs[..., :-1]), axis=-1)
    return np.asarray(same_counts / np.maximum(pair_counts, 1))


def _find_smooth_columns(
    table: DetectedTable, columns: Sequence[Column], min_fraction: float
) -> BoolArray:
    """Return whether each column's recent changes keep their direction, as no market's do."""
    rows = table.history_rows[-_RECENT_ROW_COUNT:]
    values = np.array([column.values[rows] for column in columns])
    changes = np.diff(values)
    is_monotonic = (changes >= 0).all(axis=1) | (changes <= 0).all(axis=1)
    return np.asarray(is_monotonic | (_compute_sign_persistence(values) > min_fraction))


def _find_derivation(info: ColumnInfo, *, is_smooth: bool) -> str:
    """Return the reason to skip a column that is computed from its neighbors, or else ""."""
    table = info.table
    neighbors = column_relations.list_neighbors(table, info.column)
    if not neighbors:
        return ""
    values = info.column.values[table.history_rows]
    sources = np.array([column.values[table.history_rows] for column in neighbors])
    if match := transformations.find_pointwise_source(values, sources):
        position, formula_name = match
        return f"it is the {formula_name} of {neighbors[position].label!r}"

    has_window_hint = _WINDOW_HINT_PATTERN.search(_get_words(info)) is not None
    if is_smooth or has_window_hint:
        enclosing_mask = transformations.find_enclosing_sources(values, sources)
        for position in np.flatnonzero(enclosing_mask).tolist():
            if name := _identify_window_statistic(values, sources[position]):
                return f"it is a {name} of {neighbors[position].label!r}"

    is_level = column_relations.is_autocorrelated(values[np.isfinite(values)])
    is_left = np.array([neighbor.index < info.column.index for neighbor in neighbors])
    if is_level and info.kind is not ColumnKind.PRICES:
        # The returns of prices are computed from them, so only a later column can accumulate.
        for position in np.flatnonzero(is_left).tolist():
            if transformations.is_cumulative_return(values, sources[position]):
                return f"it is a cumulative return of {neighbors[position].label!r}"

    # Neither prices nor returns are levels with negative values.
    is_signed_level = is_level and info.statistics.has_negatives
    if has_window_hint and (is_signed_level or _is_windowed(values, sources)):
        return "it is a rolling statistic"
    has_formula_hint = _FORMULA_HINT_PATTERN.search(_get_words(info)) is not None
    if has_formula_hint and (is_signed_level or _is_formula(info, values, sources, is_left)):
        return "it is computed from other columns"
    return ""


def _is_formula(
    info: ColumnInfo, values: FloatArray, sources: FloatArray, is_left: BoolArray
) -> bool:
    """Return whether `values` are a constant, or a formula of the columns that can be inputs."""
    history = values[np.isfinite(values)]
    if len(history) < 2:
        return False
    if (history == history[0]).all():
        return True
    # An index such as "Nikkei Avg" is also a function of the columns computed from it.
    is_model_output = _MODEL_OUTPUT_PATTERN.search(_get_words(info)) is not None
    return transformations.is_formula_of(values, sources if is_model_output else sources[is_left])


def _identify_window_statistic(values: FloatArray, source: FloatArray) -> str:
    """Name the statistic of `source` that `values` are, or return an empty string.

    A formula that is filled down a table with the newest date first runs backward in time.
    """
    for order in (slice(None), slice(None, None, -1)):
        if transformations.is_running_maximum(values[order], source[order]):
            return "running maximum"
        if transformations.is_running_maximum(-values[order], -source[order]):
            return "running minimum"
        if transformations.is_moving_average(values[order], source[order]):
            return "moving average"
    return ""


def _is_windowed(values: FloatArray, sources: FloatArray) -> bool:
    """Return whether `values` are smooth, or lack the rows that a first window would need."""
    lacks_end_rows = np.isnan(values[[0, -1]]) & np.isfinite(sources[:, [0, -1]]).any(axis=0)
    is_very_smooth = _compute_sign_persistence(values) > _MIN_VERY_SMOOTH_FRACTION
    return bool(lacks_end_rows.any() or is_very_smooth)
