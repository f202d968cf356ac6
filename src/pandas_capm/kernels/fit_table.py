"""The rows of a fit table, which has one column per fit.

With k regressors there are k + 1 variables, of which the response is the last.
"""

from pandas_capm.kernels.backend import jitable

SIZE = 0  # the number of observations, or the sum of their weights
ALPHA = 1
R2 = 2
RESIDUAL_SS = 3
DROPPED = 4  # 1 + the index of the first regressor that is constant or collinear, or else 0
_FIRST_MEAN = 5


@jitable
def get_mean_row(variable: int) -> int:
    """Return the row of a variable's mean."""
    return _FIRST_MEAN + variable


@jitable
def get_moment_row(k: int, first: int, second: int) -> int:
    """Return the row of two variables' centered sum of products."""
    if first > second:
        first, second = second, first
    return _FIRST_MEAN + k + 1 + second * (second + 1) // 2 + first


@jitable
def get_pair_rows(k: int, first: int, second: int) -> tuple[int, int, int, int, int, int]:
    """Return the rows of the size, and of two variables' means and three sums of products."""
    return (
        SIZE,
        get_mean_row(first),
        get_mean_row(second),
        get_moment_row(k, first, first),
        get_moment_row(k, first, second),
        get_moment_row(k, second, second),
    )


def get_swept_row(k: int, first: int, second: int) -> int:
    """Return the row of an entry of the moment matrix after the regressors have been swept.

    That is the slope of `first` if `second` is the response, and otherwise the negative of an
    entry of the inverse of the regressors' moments.
    """
    return get_moment_row(k, first, second) + (k + 1) * (k + 2) // 2


def get_row_count(k: int) -> int:
    """Return the number of rows of the table."""
    return get_swept_row(k, k - 1, k) + 1
