"""The results of many least-squares fits."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pandas_capm.kernels import fit_table
from pandas_capm.kernels.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class OLSResults:
    """Fits with `k` regressors, of which the market is the first.

    Each array has one value per fit. Variable `k` is the response.
    """

    table: FloatArray  # see fit_table.py
    k: int
    row_counts: FloatArray | None = None  # set if weights make `n` an effective sample size

    def _get_row(self, row: int) -> FloatArray:
        values: FloatArray = self.table[row]
        return values

    @property
    def n(self) -> FloatArray:
        return self._get_row(fit_table.SIZE)

    @property
    def rows_used(self) -> FloatArray:
        return self.n if self.row_counts is None else self.row_counts

    @property
    def alpha(self) -> FloatArray:
        return self._get_row(fit_table.ALPHA)

    @property
    def beta(self) -> FloatArray:
        return self.get_slope(0)

    @property
    def r2(self) -> FloatArray:
        return self._get_row(fit_table.R2)

    @property
    def residual_ss(self) -> FloatArray:
        return self._get_row(fit_table.RESIDUAL_SS)

    @property
    def total_ss(self) -> FloatArray:
        return self.get_moment(self.k, self.k)

    @property
    def mean_y(self) -> FloatArray:
        return self.get_mean(self.k)

    @property
    def dropped(self) -> FloatArray:
        """1 + the index of the first regressor that is constant or collinear, or else 0."""
        return self._get_row(fit_table.DROPPED)

    @property
    def corr(self) -> FloatArray:
        """The correlation of the response with the market."""
        with np.errstate(all="ignore"):
            ratio = self.get_moment(0, self.k) / np.sqrt(self.get_moment(0, 0) * self.total_ss)
        return np.where(np.isnan(self.r2), np.nan, np.clip(ratio, -1.0, 1.0))

    @property
    def vol_ratio(self) -> FloatArray:
        """The standard deviation of the response over that of the market."""
        with np.errstate(all="ignore"):
            ratio = np.sqrt(self.total_ss / self.get_moment(0, 0))
        return np.where(np.isnan(self.beta), np.nan, ratio)

    def get_slope(self, term: int) -> FloatArray:
        """Return one regressor's coefficient."""
        return self._get_row(fit_table.get_swept_row(self.k, term, self.k))

    def get_mean(self, variable: int) -> FloatArray:
        """Return one variable's mean."""
        return self._get_row(fit_table.get_mean_row(variable))

    def get_moment(self, first: int, second: int) -> FloatArray:
        """Return the centered sum of products of two variables."""
        return self._get_row(fit_table.get_moment_row(self.k, first, second))

    def get_inverse_moment(self, first: int, second: int) -> FloatArray:
        """Return an entry of the inverse of the regressors' moment matrix."""
        return -self._get_row(fit_table.get_swept_row(self.k, first, second))

    def select_fits(self, indices: IntArray | slice) -> OLSResults:
        """Return only these fits."""
        return OLSResults(np.ascontiguousarray(self.table[:, indices]), self.k)

    def select_for_tile(self, indices: IntArray | slice) -> OLSResults:
        """Return these fits as columns of shape (fit_count, 1), which broadcast against a tile."""
        return OLSResults(self.table[:, indices, None], self.k)

    def compute_intercept(self, beta: FloatArray) -> FloatArray:
        """Return the intercept of the line with slope `beta` through the same means."""
        return self.mean_y - beta * self.get_mean(0)

    def replace_line(self, alpha: FloatArray, beta: FloatArray) -> OLSResults:
        """Return the statistics of another one-regressor line on the same rows.

        In the result, `mean_y` is that line's mean fitted value.
        """
        mean_shift = alpha - self.compute_intercept(beta)
        added_ss = (beta - self.beta) ** 2 * self.get_moment(0, 0) + self.n * mean_shift**2
        is_undefined = np.isnan(added_ss)
        results = OLSResults(self.table.copy(), 1, self.row_counts)
        results.beta[:] = np.where(is_undefined, np.nan, beta)
        results.alpha[:] = np.where(is_undefined, np.nan, alpha)
        results.mean_y[:] += mean_shift
        results.residual_ss[:] += added_ss
        with np.errstate(all="ignore"):
            results.r2[:] = np.maximum(self.r2 - added_ss / self.total_ss, 0.0)
        return results
