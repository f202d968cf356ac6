"""`Study`, the result of `study`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.api.study_analysis import StudyAnalysisMixin
from pandas_capm.errors import CapmError
from pandas_capm.io.address import FilePath
from pandas_capm.valuation import descriptions
from pandas_capm.valuation.study import StudyResult
from pandas_capm.valuation.study_findings import build_study_findings

_PEER_COLUMNS = [
    "beta",
    "raw_beta",
    "adjusted_beta",
    "beta_se",
    "beta_t",
    "r2",
    "n",
    "debt_to_equity",
    "tax",
    "unlevered",
    "market",
    "included",
]
_QUARTILE_COLUMNS = ["beta", "raw_beta", "debt_to_equity", "tax", "unlevered"]
_REPR_DECIMALS = 4


@dataclass(frozen=True, repr=False)
class Study(StudyAnalysisMixin):
    """The betas of a peer group, and the resulting cost of capital of a target company.

    Create one with `pandas_capm.study`. All rates are annual decimals: 0.085 means 8.5%.

    Examples
    --------
    >>> peer_prices = read_prices(example_file("peer_prices.csv"), example_file("INDEX.csv"))
    >>> fx = read_fx(example_file("FX.csv"))
    >>> result = study(example_file("peers.csv"), peer_prices, "INDEX", fx=fx, currency="USD")
    >>> result.summary().index.tolist()
    ['unlevered', 'beta']
    """

    _result: StudyResult

    @property
    @complete_docstring
    def peers(self) -> pd.DataFrame:
        """Tabulate the beta and the leverage of each peer.

        Returns
        -------
        DataFrame
            One row per peer, with these columns:

            - ``beta``: the equity beta that the study uses, adjusted only if `preset` says so,
              or the peer's "beta_override".
            - ``raw_beta``, ``adjusted_beta``: the least-squares beta and its adjustment toward 1.
            - ``beta_se``, ``beta_t``, ``r2``, ``n``: the standard error, the t statistic, R-squared
              and the number of observations.
            - ``debt_to_equity``, ``tax``: debt net of cash divided by equity, and the tax rate.
            - ``unlevered``: the unlevered (asset) beta.
            - ``market``: the name of the index that the peer is regressed on.
            - ``included``: whether the peer is included in the group's beta.
            - ``company``, ``segment``: the texts in the peers table, if it has any.
            - ``note``: the reason for an exclusion, or a caveat about the estimate.

        Examples
        --------
        $study_example
        >>> round(float(result.peers.loc["ALDER", "unlevered"]), 2)
        1.09
        """
        group = self._result.group
        text_columns = [name for name in ("company", "segment") if group.peers[name].any()]
        peers = group.peers[_PEER_COLUMNS + text_columns]
        return peers.assign(note=descriptions.describe_peers(group))

    @property
    @complete_docstring
    def segments(self) -> pd.DataFrame:
        """Tabulate the unlevered beta of each segment in `segment_weights`.

        Returns
        -------
        DataFrame
            One row per segment, with the columns ``weight``, which sums to 1, ``peer_count`` and
            ``unlevered``.

        Raises
        ------
        CapmError
            If `segment_weights` was not passed to `study`.

        Examples
        --------
        >>> peers = pd.DataFrame({"asset": ["A", "B"], "segment": ["Retail", "Cards"]})
        >>> result = study(
        ...     peers.assign(beta_override=[0.9, 1.3]), as_of="2024-12-31", unlever="none",
        ...     segment_weights={"Retail": 300, "Cards": 100},
        ... )
        >>> result.segments["weight"].tolist(), round(result.beta, 2)
        ([0.75, 0.25], 1.0)
        """
        if self._result.group.segments.empty:
            raise CapmError(
                "is required for the segments, but was not passed.",
                "Repeat the study with the weight of each segment.",
                subject=("segment_weights", None),
            )
        return self._result.group.segments.copy()

    @property
    @complete_docstring
    def quartiles(self) -> pd.DataFrame:
        """Compute the quartiles and the mean of the included peers' statistics.

        Returns
        -------
        DataFrame
            The rows are "lower quartile", "median", "upper quartile" and "mean". The columns are
            ``beta``, ``raw_beta``, ``debt_to_equity``, ``tax`` and ``unlevered``, as in `peers`.

        Examples
        --------
        $study_example
        >>> round(float(result.quartiles.loc["median", "debt_to_equity"]), 2)
        0.25
        """
        return self._result.group.compute_quartiles(_QUARTILE_COLUMNS)

    @property
    @complete_docstring
    def unlevered(self) -> float:
        """Return the unlevered (asset) beta of the target company.

        Returns
        -------
        float
            `selected_beta`, or else the `statistic` of the included peers' unlevered betas. With
            `segment_weights`, that is the weighted mean of each segment's statistic.

        Examples
        --------
        $study_example
        >>> round(result.unlevered, 2)
        0.85
        """
        return self._result.cost_of_capital.unlevered_beta

    @property
    @complete_docstring
    def se(self) -> float:
        """Return the standard error of the peer group's unlevered beta.

        Returns
        -------
        float
            The standard error of the slope from regressing the peers' mean unlevered return on the
            market. It therefore allows for correlation between the peers. It omits peers whose beta
            was supplied, and is NaN if all were.

        Examples
        --------
        $study_example
        >>> round(result.se, 2)
        0.06
        """
        return self._result.group.standard_error

    @property
    @complete_docstring
    def beta(self) -> float:
        """Return the equity beta of the target company.

        Returns
        -------
        float
            The unlevered beta, relevered at the target's debt-to-equity ratio and tax rate.

        Examples
        --------
        $study_example
        >>> round(result.beta, 2)
        1.01
        """
        return self._result.cost_of_capital.equity_beta

    @property
    @complete_docstring
    def cost_of_equity(self) -> float:
        """Return the target's cost of equity.

        It is ``rf_annual + beta * premium + size_premium + country_premium + extra_premium``.

        Returns
        -------
        float
            The annual cost of equity as a decimal.

        Raises
        ------
        CapmError
            If `rf_annual` or `premium` was not passed to `study`.

        Examples
        --------
        $study_example
        >>> round(result.cost_of_equity, 3)
        0.095
        """
        return self._result.cost_of_capital.require_result("cost_of_equity")

    @property
    @complete_docstring
    def wacc(self) -> float:
        """Return the target's weighted average cost of capital (WACC).

        The WACC is ``E / V * cost_of_equity + D / V * cost_of_debt * (1 - tax_rate)``, where D is
        debt, E is equity and V is their sum.

        Returns
        -------
        float
            The annual WACC as a decimal.

        Raises
        ------
        CapmError
            If `rf_annual` or `premium` was not passed to `study`, if the target has debt and
            neither `cost_of_debt` nor `credit_spread` was passed, or with ``unlever="none"``.

        Examples
        --------
        $study_example
        >>> round(result.wacc, 3)
        0.085
        """
        return self._result.cost_of_capital.require_result("wacc")

    @property
    @complete_docstring
    def assumptions(self) -> dict[str, str]:
        """Describe the data and the method that the study used.

        Returns
        -------
        dict of str to str
            A description for each topic, such as "Valuation date", "Betas" and "Unlevering".

        Examples
        --------
        $study_example
        >>> result.assumptions["Valuation date"]
        '2024-12-31'
        """
        return descriptions.describe_study_assumptions(self._result)

    @complete_docstring
    def summary(self) -> pd.DataFrame:
        """Tabulate the betas and the costs of capital with their 95% confidence intervals.

        The intervals reflect only the standard error of the unlevered beta, and not uncertainty
        about the premium or the choice of peers.

        Returns
        -------
        DataFrame
            The columns are ``value``, ``low`` and ``high``. A row is omitted if an input that it
            needs was not passed:

            - "group_unlevered": the peers' unlevered beta, if `selected_beta` replaces it.
            - "unlevered", "beta", "cost_of_equity", "wacc": the attributes with these names.
            - "vanilla_wacc": the WACC with the pre-tax cost of debt.
            - "pretax_wacc": ``wacc / (1 - tax_rate)``.
            - "real_wacc": ``(1 + wacc) / (1 + inflation) - 1``.
            - "converted_wacc": ``(1 + real_wacc) * (1 + target_inflation) - 1``.

            With ``unlever="none"``, "real_cost_of_equity" and "converted_cost_of_equity" replace
            the rows for the WACC, and "unlevered" is omitted.

        Examples
        --------
        $study_example
        >>> result.summary().loc["wacc"].round(3).to_dict()
        {'value': 0.085, 'low': 0.079, 'high': 0.091}
        """
        table = self._result.cost_of_capital.build_summary().dropna(subset="value")
        if self._result.assumptions.selected_beta is None:
            table = table.drop("group_unlevered")
        if not self._result.assumptions.has_leverage:
            table = table.drop("unlevered")
        return table

    @complete_docstring
    def check(self) -> pd.DataFrame:
        """List doubtful inputs, and suspected problems in the prices such as stock splits.

        A doubtful input has the kind "input", and its ``asset`` is the option's name, if any.

        Returns
        -------
        DataFrame
            One row per finding, with these columns:

            $finding_columns

        Examples
        --------
        $study_example
        >>> len(result.check())
        0
        """
        return build_study_findings(self._result)

    @complete_docstring
    def to_excel(
        self,
        path: FilePath,
        *,
        force: bool = False,
        remark: str = "",
        sources: Mapping[str, str] | None = None,
    ) -> None:
        """Write an Excel workbook that derives the WACC from the prices and inputs by formulas.

        The workbook recalculates without Python. For the sheets, see docs/guide/cost-of-capital.md.

        Returns
        -------
        None
            The workbook is written to `path`.

        $workbook_errors

        Examples
        --------
        $study_example
        >>> result.to_excel("wacc.xlsx")
        """
        from pandas_capm.report.study.workbook import write_study_workbook

        write_study_workbook(self._result, path, force=force, remark=remark, sources=sources or {})

    def __repr__(self) -> str:
        summary_text = self.summary().round(_REPR_DECIMALS).to_string()
        peer_text = self.peers.round(_REPR_DECIMALS).to_string()
        assumption_lines = [f"{topic}: {text}" for topic, text in self.assumptions.items()]
        return "\n\n".join([summary_text, peer_text, "\n".join(assumption_lines)])
