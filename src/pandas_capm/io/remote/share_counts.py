"""Convert a statement's share count to the split basis of Yahoo's closes, and verify it.

Every close is adjusted for all later splits. An old share count is restated for some splits and
not for others, and nothing in the reply says which.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import NamedTuple

from pandas_capm.io.remote.point_in_time import MissingFigureError
from pandas_capm.io.remote.yahoo_statements import Statement

# Two counts of the same shares can differ by this factor, through buybacks and new issues.
_MAX_COUNT_RATIO = 1.2
# The ratio of a share split is a fraction such as 3/2 or 19/15. Yahoo also lists a spin-off as a
# split, with a ratio such as 1.281, although the number of shares does not change.
_MAX_SPLIT_DENOMINATOR = 20
_MAX_IMMATERIAL_RATIO = 1.05


class ShareCount(NamedTuple):
    """A number of shares on the split basis of the closes, and the assumptions behind it."""

    value: float
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class ShareHistory:
    """All the evidence about one company's number of shares."""

    statements: Sequence[Statement]  # in ascending order of date
    split_ratios: Mapping[str, float]  # new shares per old share, by ISO date
    current_count: float | None  # in units of the quoted security

    def resolve_count(self, statement: Statement, price_date: date) -> ShareCount:
        """Return the count by which to multiply the close of `price_date`."""
        count = self._adjust_for_splits(statement, price_date)
        count = count._replace(
            notes=count.notes + self._check_next_count(statement, count, price_date)
        )
        if self.current_count is None:
            note = "Yahoo has no current market cap against which to check the share count."
            return ShareCount(count.value, (*count.notes, note))

        # The latest statement shows the unit of the counts, even if shares were issued since.
        latest_count = count.value
        latest = next(item for item in reversed(self.statements) if item.share_count)
        with suppress(MissingFigureError):
            latest_count = self._adjust_for_splits(latest, date.max).value
        ratios = (count.value / self.current_count, latest_count / self.current_count)
        if min(map(_normalize_ratio, ratios)) > _MAX_COUNT_RATIO:
            raise MissingFigureError(
                f"the balance sheet has {ratios[1]:.3g} times the shares that Yahoo's current "
                "market cap implies, as for a depositary receipt or several share classes"
            )
        return count

    def _check_next_count(
        self, statement: Statement, count: ShareCount, price_date: date
    ) -> tuple[str, ...]:
        """Return a note if the next count differs greatly, as after a merger.

        If that count was already in effect on `price_date`, raise an error instead.
        """
        later = [item for item in self.statements if item.end_date > statement.end_date]
        next_statement = next((item for item in later if item.share_count), None)
        next_count, description = self.current_count, "today's share count"
        if next_statement is not None:
            next_count, description = None, f"the share count of {next_statement.end_date}"
            with suppress(MissingFigureError):
                next_count = self._adjust_for_splits(next_statement, date.max).value
        if next_count is None or _normalize_ratio(next_count / count.value) <= _MAX_COUNT_RATIO:
            return ()
        change = f"{description} is {next_count / count.value:.3g} times this balance sheet's"
        if next_statement is not None and next_statement.end_date <= price_date:
            raise MissingFigureError(f"{change}, so check the debt and the cash too")
        return (f"Check the number of shares on the valuation date, because {change}.",)

    def _adjust_for_splits(self, statement: Statement, price_date: date) -> ShareCount:
        count = statement.share_count
        if count is None:
            raise MissingFigureError("Yahoo's balance sheet has no share count")
        end_date = statement.end_date.isoformat()
        splits = sorted(item for item in self.split_ratios.items() if item[0] > end_date)
        if not splits:
            return ShareCount(count)

        split_dates, ratios = zip(*splits, strict=True)
        description = f"the split{'s' if len(splits) > 1 else ''} of {', '.join(split_dates)}"
        later_count = self._find_count_after(split_dates[-1])
        if later_count is None:
            factor = math.prod(ratios)
            note = (
                f"The share count is multiplied by {factor:.6g} for {description}. No later "
                "count is available, so it is assumed that Yahoo has not restated it."
            )
            return ShareCount(count * factor, (note,))

        # Element i applies if Yahoo has restated the count for the first i splits.
        factors = [math.prod(ratios[index:]) for index in range(len(ratios) + 1)]
        mismatches = [_normalize_ratio(count * factor / later_count) for factor in factors]
        restated_split_count = mismatches.index(min(mismatches))
        if min(mismatches) > _MAX_COUNT_RATIO:
            raise MissingFigureError(
                f"later share counts do not show whether Yahoo restated this one for {description}"
            )
        _check_spin_offs(splits[:restated_split_count], price_date)
        factor = factors[restated_split_count]
        if restated_split_count == len(splits):
            note = f"A later share count shows that this one needs no adjustment for {description}."
        else:
            note = (
                f"The share count is multiplied by {factor:.6g} for {description}, which agrees "
                "with a later count."
            )
        return ShareCount(count * factor, (note,))

    def _find_count_after(self, split_date: str) -> float | None:
        """Return the first count that is certain to reflect the split."""
        later_counts = (
            statement.share_count
            for statement in self.statements
            if statement.share_count and statement.end_date.isoformat() >= split_date
        )
        return next(later_counts, self.current_count)


def _check_spin_offs(splits: Sequence[tuple[str, float]], price_date: date) -> None:
    """Raise an error if one of `splits`, which left the count unchanged, may be a spin-off.

    The close of an earlier date then omits the value of the business that was spun off.
    """
    for split_date, ratio in splits:
        size = _normalize_ratio(ratio)
        fraction = Fraction(size).limit_denominator(_MAX_SPLIT_DENOMINATOR)
        is_share_split = math.isclose(size, fraction, rel_tol=1e-4)
        is_material = split_date > price_date.isoformat() and size > _MAX_IMMATERIAL_RATIO
        if is_material and not is_share_split:
            raise MissingFigureError(
                f"Yahoo divided the close by {ratio:.6g} for an event of {split_date}, which may "
                "be a spin-off and not a split"
            )


def _normalize_ratio(ratio: float) -> float:
    """Return `ratio` or its reciprocal, whichever is at least 1."""
    return max(ratio, 1 / ratio)
