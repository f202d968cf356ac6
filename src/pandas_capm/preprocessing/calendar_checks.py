"""Checks that two blocks can be paired by date."""

from __future__ import annotations

from pandas_capm.data.series_block import ASSETS, MARKET, SeriesBlock
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import match_keys
from pandas_capm.timeseries.bars import get_time_zone
from pandas_capm.timeseries.frequency import FRIDAY, Frequency
from pandas_capm.timeseries.time_index import DAILY, INTRADAY, TimeIndex

SELECTED_ROWS_ADVICE = (
    "If the rows are selected days or months, keep the other rows with missing values."
)


def check_same_frequency(block: SeriesBlock, reference: SeriesBlock) -> None:
    """Raise CapmError if the frequencies differ, or if only one intraday block has a time zone."""
    frequency, reference_frequency = block.dates.frequency, reference.dates.frequency
    has_known_frequencies = min(len(block.dates), len(reference.dates)) > 1
    if frequency.code != reference_frequency.code and has_known_frequencies:
        raise _build_frequency_error(block, reference)
    if frequency == INTRADAY and _has_time_zone(block) != _has_time_zone(reference):
        naive_block, aware_block = sorted((block, reference), key=_has_time_zone)
        raise CapmError(
            f"the timestamps of {aware_block.role} have a time zone, but those of "
            f"{naive_block.role} do not.",
            f"Set the time zone of {naive_block.role} with .tz_localize().",
        )


def _build_frequency_error(block: SeriesBlock, reference: SeriesBlock) -> CapmError:
    frequency, reference_frequency = block.dates.frequency, reference.dates.frequency
    problem = (
        f"the dates of {block.role} are {frequency.description} but those of {reference.role} "
        f"are {reference_frequency.description}."
    )
    coarser, finer = sort_by_frequency(block, reference)
    freq = _suggest_freq(coarser.dates)
    own_date_fixes = []
    if {block.role, reference.role} == {ASSETS, MARKET}:
        own_date_fixes = build_own_date_fixes(coarser, finer)
    if not own_date_fixes:
        advice = SELECTED_ROWS_ADVICE if coarser is block and not block.is_prices else ""
        fix = Fix("freq", freq, "to compound the higher-frequency series")
        return CapmError(problem, advice, fix)

    if coarser.is_prices:
        condition = "if each price is the last close of the period of its date"
    elif coarser.dates.is_start_dated:
        condition = "if each return covers the whole period that starts on its date"
    else:
        condition = "if each return covers the whole period that ends on its date"
    return CapmError(problem, "", Fix("freq", freq, condition), *own_date_fixes)


def sort_by_frequency(first: SeriesBlock, second: SeriesBlock) -> tuple[SeriesBlock, SeriesBlock]:
    """Return the block with the longer periods, then the other. Equal ones keep their order."""
    if second.dates.frequency.is_coarser_than(first.dates.frequency):
        return second, first
    return first, second


def build_own_date_fixes(coarser: SeriesBlock, finer: SeriesBlock, replaces: str = "") -> list[Fix]:
    """Return a fix for each reading in which the dates of `coarser` are not labels of periods.

    `replaces` is the option that each fix removes.
    """
    dates = coarser.dates
    is_irregular_prices = coarser.is_prices and dates.frequency.code == "irregular"
    fixes = []
    if finer.dates.frequency == DAILY and (dates.is_start_dated or is_irregular_prices):
        condition = "if each return runs from the close on the previous date to that on its own"
        if coarser.is_prices:
            condition = "if each price is the close on its own date"
        # Real closes fall on a weekend only in a market that trades then.
        if finer.dates.has_weekend_days or not dates.has_weekend_days:
            fixes.append(Fix("unmatched", "compound", condition, replaces))
    if may_be_selected_rows(coarser, finer):
        condition = f"if the rows were selected from {finer.dates.frequency.description} returns"
        fixes.append(Fix("unmatched", "pair", condition, replaces))
    return fixes


def may_be_selected_rows(block: SeriesBlock, reference: SeriesBlock) -> bool:
    """Return whether returns of a lower frequency could be some of the reference's own periods."""
    frequency = reference.dates.frequency
    if block.is_prices or reference.is_prices or frequency.code not in ("D", "W", "M"):
        return False
    return block.dates.frequency.is_coarser_than(frequency) and has_shared_dates(block, reference)


def has_shared_dates(block: SeriesBlock, reference: SeriesBlock) -> bool:
    """Return whether `reference` has a row for each of the block's dates within its range."""
    frequency = reference.dates.frequency
    ordinals, reference_ordinals = (
        frequency.compute_ordinals(block.dates.days),
        reference.dates.ordinals,
    )
    _, is_shared = match_keys(reference_ordinals, ordinals)
    is_outside = (ordinals < reference_ordinals[0]) | (ordinals > reference_ordinals[-1])
    return bool(is_shared.any() and (is_shared | is_outside).all())


def _suggest_freq(dates: TimeIndex) -> str:
    code = dates.frequency.code
    if code == "irregular":
        return "M"
    if code == "W" and dates.closing_weekday != FRIDAY:
        return Frequency("W", dates.closing_weekday).alias
    return code


def _has_time_zone(block: SeriesBlock) -> bool:
    return get_time_zone(block.dates) is not None


def check_dates_overlap(block: SeriesBlock, reference: SeriesBlock) -> None:
    """Raise CapmError if the blocks have no date in common."""
    dates, reference_dates = block.dates, reference.dates
    if len(dates) and len(reference_dates):
        _, is_shared = match_keys(reference_dates.ordinals, dates.ordinals)
        if is_shared.any():
            return
    raise CapmError(
        f"{block.role} ({dates.format_range()}) and {reference.role} "
        f"({reference_dates.format_range()}) share no dates.",
        "Use data that cover the same dates.",
    )


def check_same_closing_days(block: SeriesBlock, reference: SeriesBlock) -> None:
    """Raise CapmError if periods of equal length end at different times."""
    mismatch = block.dates.describe_close_mismatch(reference.dates)
    if mismatch:
        raise CapmError(
            f"the periods of {block.role} ({block.dates.format_row(0)}, ...) and "
            f"{reference.role} ({reference.dates.format_row(0)}, ...) end {mismatch}.",
            "Use data of a higher frequency for one of them.",
            Fix("unmatched", "pair", "if the periods are the same and only their labels differ"),
        )
