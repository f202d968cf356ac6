"""Excel expressions for regression statistics, on ranges that may contain missing values."""


def build_pair_count(y_range: str, x_range: str) -> str:
    """Return an expression for the number of rows in which both ranges contain a number."""
    return f"SUMPRODUCT({_build_pair_mask(y_range, x_range)})"


def build_slope_standard_error(y_range: str, x_range: str, count_cell: str = "") -> str:
    """Return an expression for the classical standard error of ``SLOPE(y_range, x_range)``.

    `count_cell` optionally refers to a cell that already contains the number of pairs.
    """
    mask = _build_pair_mask(y_range, x_range)
    count = count_cell or build_pair_count(y_range, x_range)
    squared_deviations = (
        f"SUMPRODUCT({mask},{x_range},{x_range})-SUMPRODUCT({mask},{x_range})^2/{count}"
    )
    return f"STEYX({y_range},{x_range})/SQRT({squared_deviations})"


def build_intercept_standard_error(
    y_range: str, x_range: str, slope_error_cell: str, count_cell: str
) -> str:
    """Return an expression for the classical standard error of ``INTERCEPT(y_range, x_range)``."""
    squares = f"SUMPRODUCT({_build_pair_mask(y_range, x_range)},{x_range},{x_range})"
    return f"{slope_error_cell}*SQRT({squares}/{count_cell})"


def _build_pair_mask(y_range: str, x_range: str) -> str:
    return f"ISNUMBER({y_range})*ISNUMBER({x_range})"
