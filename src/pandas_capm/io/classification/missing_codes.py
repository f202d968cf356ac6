"""The numbers that data vendors write in place of a missing value."""

from __future__ import annotations

import numpy as np

from pandas_capm.kernels.arrays import FloatArray

MISSING_CODES = (-99.99, -999.0, -9999.0)
CRSP_MISSING_CODES = (-44.0, -55.0, -66.0, -77.0, -88.0, -99.0)
# These are also possible returns in percent.
AMBIGUOUS_CODES = (-99.0, -99.9)
# Every number that consists of nines, from -99 and -99.9 to -999999999.9999.
NINES_CODES = tuple(
    float(f"-{'9' * integer_digits}.{'9' * decimal_digits}")
    for integer_digits in range(2, 10)
    for decimal_digits in range(5)
)
CERTAIN_CODES = tuple(code for code in NINES_CODES if code not in AMBIGUOUS_CODES)
# Every code is below this.
_MAX_MISSING_CODE = -40


def mask_missing_codes(values: FloatArray, codes: tuple[float, ...]) -> FloatArray:
    """Replace each of `codes` with NaN. The result is `values` itself if no value can be one."""
    is_code = values < _MAX_MISSING_CODE
    if not is_code.any():
        return values
    is_code[is_code] = np.isin(values[is_code], codes)
    return np.where(is_code, np.nan, values)
