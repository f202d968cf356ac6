"""Reword the file readers' errors for a price table in a worksheet."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pandas_capm.errors import CapmError
from pandas_capm.io.extraction.prices import READ_AS_RETURNS_ADVICE
from pandas_capm.io.skipped_items import SkippedItem, describe_skipped_items

_DEFAULT_ADVICE = "Select only the dates and the prices, with a heading over each column."
_RETURNS_ADVICE = (
    "If they are returns, select them without the dates, on the same rows for the asset and the "
    "market, and pass those ranges to CAPM_BETA or CAPM_CHECK."
)


@contextmanager
def translate_errors(role: str, causes: Iterable[CapmError]) -> Iterator[None]:
    """Replace a reader's error by the first of `causes`, or else name the table in it."""
    try:
        yield
    except CapmError as error:
        raise next(iter(causes), add_role(error, role)) from None


def add_role(error: CapmError, role: str) -> CapmError:
    """Return `error` with the table's `role`, which is "asset" or "market", in its message."""
    return CapmError(f"in the {role} table, {error.problem}", _choose_advice(error))


def check_no_asset_is_skipped(skipped_items: tuple[SkippedItem, ...]) -> None:
    """Raise an error where a reader would warn, because a cell cannot display a warning."""
    descriptions = describe_skipped_items(item for item in skipped_items if item.needs_warning)
    if descriptions:
        raise CapmError(
            f"counting from its first cell, {descriptions[0]} cannot be used.", _DEFAULT_ADVICE
        )


def _choose_advice(error: CapmError) -> str:
    """Return advice that does not need the readers' options, which a worksheet does not have."""
    if {fix.option for fix in error.fixes} == {"dayfirst"}:
        return "Convert them to date values, or write them like 2024-03-31."
    if error.advice == READ_AS_RETURNS_ADVICE:
        return _RETURNS_ADVICE
    return _DEFAULT_ADVICE if error.fixes or not error.advice else error.advice
