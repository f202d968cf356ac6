"""`study`, which estimates a cost of capital from peer companies."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal

import pandas as pd

from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.api.study_result import Study
from pandas_capm.argument_checks import parse_choice
from pandas_capm.errors import CapmError, emit_warning
from pandas_capm.io.address import FileSource, is_file_object
from pandas_capm.io.extraction.peers import read_peers
from pandas_capm.validation.options import parse_options
from pandas_capm.valuation.assumptions import NO_UNLEVERING, UNLEVER_CHOICES
from pandas_capm.valuation.labels import LABELS
from pandas_capm.valuation.peer_columns import PeerFileSchema
from pandas_capm.valuation.study import StudyArguments, run_study
from pandas_capm.valuation.study_findings import build_study_warning

__all__ = ["LABELS", "Study", "read_peer_table", "study"]

_DEFAULT_PRESET = "2Y W"


@complete_docstring
def study(
    peers: pd.DataFrame | FileSource,
    prices: pd.DataFrame | None = None,
    market: Hashable | pd.Series[float] | pd.DataFrame = None,
    *,
    as_of: Any = None,
    preset: str = _DEFAULT_PRESET,
    rf_annual: float | pd.Series[float] | None = None,
    premium: float | pd.Series[float] | None = None,
    size_premium: float = 0.0,
    country_premium: float = 0.0,
    extra_premium: float = 0.0,
    cost_of_debt: float | pd.Series[float] | None = None,
    credit_spread: float | pd.Series[float] | None = None,
    tax_rate: float | None = None,
    debt_to_equity: float | None = None,
    inflation: float | None = None,
    target_inflation: float | None = None,
    statistic: Literal["median", "mean"] = "median",
    selected_beta: float | None = None,
    segment_weights: Mapping[Hashable, float] | None = None,
    unlever: Literal["hamada", "harris-pringle", "none"] = "hamada",
    debt_beta: float = 0.0,
    debt_columns: Sequence[Hashable] | None = None,
    fx: pd.DataFrame | None = None,
    currency: str | Mapping[Hashable, str] | None = None,
    compare_to: Any = None,
    title: str | None = None,
    sources: Mapping[str, str] | None = None,
    exclude: Any = None,
    accept: Any = None,
    encoding: str | None = None,
) -> Study:
    """Estimate a company's beta and cost of capital from the prices of its peers.

    Each peer's beta is estimated without a risk-free rate and unlevered as
    ``(beta + debt_beta * L) / (1 + L)``, where ``L = (1 - tax) * (debt - cash) / equity``. The
    median is relevered at the target company's leverage, which gives its cost of equity and its
    weighted average cost of capital (WACC). All rates are annual decimals: 0.04 means 4%.

    Parameters
    ----------
    peers : DataFrame, str, path-like or file object
        The peers table, or a text file or workbook that contains it. It has one row per peer and
        the columns "asset" (the name of its price column), "debt", "equity" (market value, in the
        same units as debt) and "tax" (such as 0.25). The optional columns are "cash", "company",
        "currency", "market" (the peer's own index), "include", "segment", "source", "date" and
        "beta_override" (an equity beta from elsewhere). With "date", a peer can have several rows.
        See docs/guide/peers-table.md.
    prices : DataFrame, optional
        Prices with a row per date and a column per peer, as from `read_prices`. They are required
        unless every peer has a "beta_override".
    market : column label, Series or DataFrame, optional
        Prices of the market index, or its column in `prices`. The default is the column named
        "market", "mkt" or "mkt-rf". It is not needed if the peers table names an index for every
        peer.
    as_of : str or date, optional
        Valuation date. The sample ends with the last complete period on or before it. The default
        is the last date of the index.
    preset : str, default "2Y W"
        Sample length, frequency and adjustment of the betas, such as "5Y M", "2Y W adjusted" or a
        vendor's name, as for `fit`.
    rf_annual : float or Series, optional
        Risk-free rate, which the cost of equity requires. From a dated Series, the last quote on or
        before the valuation date is used; it can be at most 45 days old.
    premium : float or Series, optional
        Equity risk premium, which the cost of equity requires. From a dated Series, the last value
        on or before the valuation date is used, whatever its age.
    size_premium : float, default 0.0
        Size premium that is added to the cost of equity.
    country_premium : float, default 0.0
        Country risk premium that is added to the cost of equity. It is not multiplied by beta.
    extra_premium : float, default 0.0
        Company-specific premium that is added to the cost of equity.
    cost_of_debt : float or Series, optional
        Pre-tax cost of debt of the target, which the WACC requires unless it has no debt. A Series
        is read like `rf_annual`.
    credit_spread : float or Series, optional
        Spread of the pre-tax cost of debt over `rf_annual`. Cannot be combined with `cost_of_debt`.
    tax_rate : float, optional
        Tax rate of the target, from 0 to 1. The default is the peers' median. It also applies to
        the peers if the peers table has no tax rates.
    debt_to_equity : float, optional
        Debt-to-equity ratio of the target at market values: 0.25 means 25%. The default is the
        peers' median, or 0 if that is negative.
    inflation : float, optional
        Expected inflation in the currency of `rf_annual`, for the real WACC in `Study.summary`.
    target_inflation : float, optional
        Expected inflation in the currency of the cash flows, for the converted WACC. It requires
        `inflation`.
    statistic : {"median", "mean"}, default "median"
        Statistic of the peers' unlevered betas.
    selected_beta : float, optional
        Unlevered beta to use in place of that statistic.
    segment_weights : dict, optional
        Weight in the target of each value of the column "segment", for up to 12 segments. The
        weights are fractions that sum to 1, or amounts such as enterprise values.
    unlever : {"hamada", "harris-pringle", "none"}, default "hamada"
        Leverage formula. "harris-pringle" omits the factor ``1 - tax``. "none" is for banks and
        insurers: the peers table needs no balance sheet, and the result is a cost of equity.
    debt_beta : float, default 0.0
        Beta of the debt of the peers and the target.
    debt_columns : list of str, optional
        Columns of the peers table to sum as debt, such as ``["debt", "leases", "preferred"]``.
    fx : DataFrame, optional
        Exchange rates from `read_fx`, for converting peers' prices to the currency of the index.
    currency : str or dict, optional
        Currency of the market index, such as "USD", or a dict of currencies by index name. It is
        required if the peers table has currencies.
    compare_to : str or date, optional
        An earlier valuation date, for `Study.bridge` and `Study.changes`.
    title : str, optional
        Name of the entity that is valued, for the workbook.
    sources : dict, optional
        Source of each input, for the workbook, such as ``{"premium": "Annual survey"}``. The keys
        are the names of these parameters.
    encoding : str, optional
        Encoding of `peers` if it is a text file, such as "cp1252". By default it is detected.

    Returns
    -------
    Study
        The peers' betas, and the target's beta, cost of equity and WACC.

    Raises
    ------
    CapmError
        If an argument, a value in the peers table or a required exchange rate is missing or
        invalid, if no peer has a beta, if `debt_beta` exceeds every peer's beta, or if a rate or
        `debt_to_equity` appears to be in percent and `accept` is not "rate".

    Warns
    -----
    CapmWarning
        If a peer is excluded because of insufficient prices or a finding, if a finding makes its
        beta unreliable, or if inputs are inconsistent, such as a cost of debt below `rf_annual`.

    Examples
    --------
    $study_example
    >>> round(result.unlevered, 2), round(result.wacc, 3)
    (0.85, 0.085)
    """
    if isinstance(peers, str | PathLike) or is_file_object(peers):
        needs_balance_sheet = parse_choice("unlever", unlever, UNLEVER_CHOICES) != NO_UNLEVERING
        peers = _read_peers_argument(
            peers,
            encoding=encoding,
            debt_columns=debt_columns,
            needs_balance_sheet=needs_balance_sheet,
        )
    arguments = StudyArguments(
        peers=peers,
        prices=prices,
        market=market,
        fx=fx,
        currency=currency,
        compare_to=compare_to,
        debt_columns=debt_columns,
        title=title,
        sources=sources,
        assumptions={
            "rf_annual": rf_annual,
            "premium": premium,
            "size_premium": size_premium,
            "country_premium": country_premium,
            "extra_premium": extra_premium,
            "cost_of_debt": cost_of_debt,
            "credit_spread": credit_spread,
            "tax_rate": tax_rate,
            "debt_to_equity": debt_to_equity,
            "inflation": inflation,
            "target_inflation": target_inflation,
            "statistic": statistic,
            "selected_beta": selected_beta,
            "segment_weights": segment_weights,
            "unlever": unlever,
            "debt_beta": debt_beta,
        },
    )
    options = parse_options(
        {
            "preset": _DEFAULT_PRESET if preset is None else preset,
            "as_of": as_of,
            "exclude": exclude,
            "accept": accept,
            "units": "prices",
        }
    )
    result = run_study(arguments, options)
    emit_warning(build_study_warning(result))
    return Study(result)


def read_peer_table(
    path: FileSource,
    decimal: str | None = None,
    encoding: str | None = None,
    *,
    dayfirst: bool | None = None,
    debt_columns: Any = None,
    needs_balance_sheet: bool = True,
) -> pd.DataFrame:
    """Read a peers table from a file. ``attrs["notes"]`` describes how it was read."""
    schema = PeerFileSchema(debt_columns, needs_balance_sheet)
    return read_peers(path, schema, decimal=decimal, encoding=encoding, dayfirst=dayfirst)


def _read_peers_argument(path: FileSource, **options: Any) -> pd.DataFrame:
    """Read the file that `study` received as `peers`."""
    try:
        return read_peer_table(path, **options)
    except CapmError as error:
        # The decimal mark is an option only on the command line.
        if any(fix.option == "decimal" for fix in error.fixes):
            raise CapmError(error.problem, "Write the numbers without separators.") from None
        raise
