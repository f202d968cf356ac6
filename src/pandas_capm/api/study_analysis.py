"""The methods of `Study` that repeat it on other dates and samples."""

from __future__ import annotations

import pandas as pd

from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.errors import CapmError, emit_warning
from pandas_capm.valuation import beta_sensitivity
from pandas_capm.valuation.comparison import Comparison
from pandas_capm.valuation.study import StudyResult


class StudyAnalysisMixin:
    """Comparisons with an earlier date, and with other estimation samples."""

    _result: StudyResult

    @property
    @complete_docstring
    def bridge(self) -> pd.DataFrame:
        """Attribute the change in the WACC since `compare_to` to its drivers.

        The inputs of the earlier date are replaced by the current ones in the order of the rows,
        so each change depends slightly on that order. Only a dated Series of rates and dated rows
        of the peers table have earlier values. With ``unlever="none"``, the changes are those of
        the cost of equity.

        Returns
        -------
        DataFrame
            One row per driver: "peer_betas", "peer_leverage", and the options that are in use.

            - ``then``, ``now``: the driver's value on the two dates. For the first two drivers,
              they are the group's unlevered beta before and after that step.
            - ``change``: the effect on the WACC. The column sums to the change in the WACC.
            - ``held_constant``: whether the driver had no earlier value.

        Raises
        ------
        CapmError
            If `compare_to`, or a rate that the WACC requires, was not passed to `study`.

        Examples
        --------
        $study_example
        >>> round(float(result.bridge["change"].sum()), 4)
        0.0027
        """
        comparison, capital = self._require_comparison("bridge"), self._result.cost_of_capital
        capital.require_result(capital.result_name)
        if comparison.bridge.table["change"].isna().any():
            raise CapmError(
                "is required for the bridge, because the target had debt on the earlier date.",
                "Repeat the study with the pre-tax cost of debt.",
                subject=("cost_of_debt", None),
            )
        return comparison.bridge.table.copy()

    @property
    @complete_docstring
    def changes(self) -> pd.DataFrame:
        """Decompose the change in the unlevered beta since `compare_to`, by peer and by period.

        The sample is advanced one period at a time, so the changes of the periods and of any
        "other" rows sum to the group's change.

        Returns
        -------
        DataFrame
            One row for the group, each peer, and each period that entered or left the sample:

            - ``what``: "group", "peer", "entered", "left" or "other". "other" is the effect of
              dated rows of the peers table, or of peers or observations that only one date uses.
            - ``name``: the name of the peer, or the last date of the period.
            - ``then``, ``now``, ``change``: the unlevered beta before and after, and the
              difference.
            - ``market_return``, ``peers_return``: the mean returns in that period.

        Raises
        ------
        CapmError
            If `compare_to` was not passed to `study`.

        Examples
        --------
        $study_example
        >>> round(float(result.changes.loc[0, "change"]), 2)
        0.05
        """
        return self._require_comparison("changes").changes.copy()

    @complete_docstring
    def sensitivity(self) -> pd.DataFrame:
        """Estimate the group's unlevered beta for each common sample length and frequency.

        Returns
        -------
        DataFrame
            Unlevered betas, with a row for each of the frequencies "D", "W" and "M" that the prices
            allow, and a column for each sample length of 1, 2, 3 and 5 years. A column for 10 years
            is added if the prices cover at least 8.

        Warns
        -----
        CapmWarning
            If some results omit a peer because it has no beta for that sample.

        Examples
        --------
        $study_example
        >>> round(float(result.sensitivity().loc["M", 5]), 2)
        0.84
        """
        grid = beta_sensitivity.estimate_sensitivity_grid(
            self._result.group, has_weekday_mean=False
        )
        if grid.raw_betas.empty:
            return pd.DataFrame()
        return self._compute_group_betas(grid.raw_betas).unstack(sort=False)

    @complete_docstring
    def rolling(self) -> pd.Series[float]:
        """Estimate the group's unlevered beta at each period end in the last three years.

        Each estimate uses the study's `preset` and the peers' leverage on the valuation date.

        Returns
        -------
        Series
            Unlevered betas, indexed by date.

        Warns
        -----
        CapmWarning
            If some results omit a peer because it has no beta on that date.

        Examples
        --------
        $study_example
        >>> round(float(result.rolling().iloc[-1]), 2)
        0.85
        """
        raw_betas = beta_sensitivity.estimate_rolling_betas(self._result.group.peer_betas)
        return self._compute_group_betas(raw_betas).rename("unlevered")

    def _compute_group_betas(self, raw_betas: pd.DataFrame) -> pd.Series[float]:
        """Return the group's beta for each row of peers' betas, and warn if any are NaN."""
        group = self._result.group
        emit_warning(beta_sensitivity.build_missing_betas_warning(raw_betas, group))
        return pd.Series(group.aggregate_raw_betas(raw_betas.to_numpy()), raw_betas.index)

    def _require_comparison(self, attribute_name: str) -> Comparison:
        if self._result.comparison is None:
            raise CapmError(
                f"is required for the {attribute_name}, but was not passed.",
                "Repeat the study with the earlier valuation date.",
                subject=("compare_to", None),
            )
        return self._result.comparison
