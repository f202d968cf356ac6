"""Report the jumps in one series as findings, for a full sample or for windows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from pandas_capm.data.findings import Finding
from pandas_capm.validation import thresholds
from pandas_capm.validation.jump_rules import (
    JumpError,
    classify_jumps,
    find_jump_indices,
    find_repeated_jumps,
    find_small_split_candidates,
)
from pandas_capm.validation.point_in_time import trace_items
from pandas_capm.validation.price_moves import PriceMoves

_ADVICE = {
    "scale": "Convert all of its prices to one unit.",
    "spike": "Correct those values, or replace them with missing values.",
    "split": "Use prices that are adjusted for splits.",
}
# For windows, a jump is judged on each row that could reverse it, and once more when all the rows
# with which it is compared have followed.
_CHECKPOINT_OFFSETS = (
    *range(thresholds.MAX_SPIKE_ROWS + 1),
    thresholds.MAX_SPIKE_ROWS + thresholds.LOCAL_WINDOW_ROWS,
)


def find_jumps(moves: PriceMoves, *, is_adjusted: bool) -> list[Finding]:
    """Return a finding for each jump that is more likely a data error than a real return."""
    jump_indices = find_jump_indices(moves)
    indices = sorted(jump_indices + find_small_split_candidates(moves, is_adjusted))
    errors = classify_jumps(moves, indices, find_repeated_jumps(moves, jump_indices), is_adjusted)
    return [_build_finding(moves, error) for error in errors]


def trace_jumps(moves: PriceMoves, *, is_adjusted: bool) -> list[Finding]:
    """Like `find_jumps`, with each finding dated and judged without later rows."""
    jump_indices = find_jump_indices(moves)
    repeated_jumps = find_repeated_jumps(moves, jump_indices)
    findings = []
    groups = _group_jumps(jump_indices)
    groups += [[index] for index in find_small_split_candidates(moves, is_adjusted)]
    for group in groups:
        start = max(0, group[0] - thresholds.JUMP_HISTORY_ROWS)
        history = moves.select_range(start, len(moves.log_returns))
        checkpoints = _generate_checkpoints(
            history,
            [index - start for index in group],
            {
                index - start: repeated_jumps[index] - start
                for index in group
                if index in repeated_jumps
            },
            is_adjusted,
        )
        for error, known_index, retracted_index in trace_items(checkpoints):
            known_day = history.get_known_day(known_index)
            retracted_day = None
            if retracted_index is not None:
                retracted_day = history.get_known_day(retracted_index)
            finding = _build_finding(history, error)
            findings.append(replace(finding, known_day=known_day, retracted_day=retracted_day))
    return findings


def _group_jumps(indices: list[int]) -> list[list[int]]:
    """Return the groups of jumps that are close enough for one to reverse another."""
    groups: list[list[int]] = []
    for index in indices:
        is_near = bool(groups) and index - groups[-1][-1] <= thresholds.MAX_SPIKE_ROWS
        if is_near and len(groups[-1]) < thresholds.MAX_JUMP_GROUP_SIZE:
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _generate_checkpoints(
    moves: PriceMoves, group: list[int], repeated_jumps: dict[int, int], is_adjusted: bool
) -> Iterator[tuple[int, list[JumpError]]]:
    """Yield each checkpoint of a group of jumps, and the errors that the moves up to it show."""
    for checkpoint in sorted({index + offset for index in group for offset in _CHECKPOINT_OFFSETS}):
        if checkpoint >= len(moves.log_returns):
            return
        indices = [index for index in group if index <= checkpoint]
        repeated_indices = [index for index, known in repeated_jumps.items() if known <= checkpoint]
        history = moves.select_range(0, checkpoint + 1)
        yield checkpoint, classify_jumps(history, indices, repeated_indices, is_adjusted)


def _build_finding(moves: PriceMoves, error: JumpError) -> Finding:
    gross_return = moves.gross_returns[error.first_index]
    is_reversed = error.last_index > error.first_index
    if gross_return > thresholds.MAX_JUMP_RATIO:
        description = f"rises by a factor of {gross_return:.3g}"
    elif gross_return < 1 - thresholds.TOTAL_LOSS:
        description = f"has a return of {gross_return - 1:+,.1%}"
    else:
        description = f"moves {gross_return - 1:+,.1%}{' and then reverses' if is_reversed else ''}"
    finding = moves.build_finding(
        error.kind,
        error.first_index,
        error.last_index,
        description,
        _ADVICE[error.kind],
        error.cause,
    )
    return replace(
        finding,
        severity=error.severity,
        is_self_reversing=is_reversed,
        is_probably_real=error.is_probably_real,
    )
