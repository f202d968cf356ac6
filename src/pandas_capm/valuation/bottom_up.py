"""The bottom-up beta, from peers' betas that were estimated elsewhere."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pandas_capm.errors import CapmError
from pandas_capm.valuation.arguments import format_element_location, parse_elementwise_arguments
from pandas_capm.valuation.leverage import complete_leverage_docstring, relever, unlever


@dataclass(frozen=True)
class BottomUp:
    """The result of `bottom_up_beta`, with its intermediate values.

    Attributes
    ----------
    peers : int
        Number of peers.
    mean_beta : float
        Mean of the peers' equity betas.
    median_debt_to_equity : float
        Median of the peers' debt-to-equity ratios.
    unlevered : float
        `mean_beta` unlevered at the peers' median debt-to-equity ratio and tax rate.
    cash_corrected : float
        Beta of the operating assets, ``unlevered / (1 - median(cash_to_firm_value))``.
    target_debt_to_equity : float
        Debt-to-equity ratio that was used for relevering.
    beta : float
        Equity beta of the target company.
    se : float
        Standard error of `beta`, or NaN if `beta_se` was not passed.
    """

    peers: int
    mean_beta: float
    median_debt_to_equity: float
    unlevered: float
    cash_corrected: float
    target_debt_to_equity: float
    beta: float
    se: float


@complete_leverage_docstring
def bottom_up_beta(
    betas: Any,
    debt_to_equity: Any,
    tax_rate: Any,
    target_debt_to_equity: float | None = None,
    *,
    cash_to_firm_value: Any = 0.0,
    beta_se: Any = None,
    target_tax_rate: float | None = None,
    debt_beta: float = 0.0,
    method: str = "hamada",
) -> BottomUp:
    """Estimate a company's equity beta from the betas of its peers.

    The peers' mean beta is unlevered at their median debt-to-equity ratio and tax rate, divided by
    ``1 - median(cash_to_firm_value)``, and relevered at the target company's leverage.

    Parameters
    ----------
    betas : Series or array-like
        Equity beta of each peer.
    debt_to_equity : float, Series or array-like
        Debt-to-equity ratio of each peer at market values, or one for all, from -0.99 to 20.
    tax_rate : float, Series or array-like
        Marginal tax rate of each peer, or one for all, as a decimal from 0 to 1.
    target_debt_to_equity : float, optional
        Debt-to-equity ratio of the target. The default is the peers' median.
    cash_to_firm_value : float, Series or array-like, default 0.0
        Cash as a fraction of each peer's firm value, from 0 to 0.99.
    beta_se : float, Series or array-like, optional
        Standard error of each peer's beta. Their mean is scaled by the same steps as beta. It is
        not divided by the square root of the peer count, because peers' errors are correlated.
    target_tax_rate : float, optional
        Marginal tax rate of the target. The default is the peers' median.
    debt_beta : float, default 0.0
        Beta of the debt of the peers and the target.

    Returns
    -------
    BottomUp
        An object with the target's `beta`, its standard error `se`, and the intermediate values.

    Raises
    ------
    CapmError
        If the peers' values are empty, missing or out of range, if their lengths or labels differ,
        or if `method` is invalid.

    Examples
    --------
    >>> result = bottom_up_beta([1.12, 1.32], [0.2, 0.209], 0.35, 0.5, cash_to_firm_value=0.0075)
    >>> round(result.cash_corrected, 3), round(result.beta, 3)
    (1.085, 1.438)
    """
    arguments = {
        "betas": betas,
        "debt_to_equity": debt_to_equity,
        "tax_rate": tax_rate,
        "cash_to_firm_value": cash_to_firm_value,
        "beta_se": 0.0 if beta_se is None else beta_se,
    }
    peer_values = dict(zip(arguments, parse_elementwise_arguments(**arguments), strict=True))
    _check_complete(peer_values)
    mean_beta = float(np.mean(peer_values["betas"]))
    median_ratio = float(np.median(peer_values["debt_to_equity"]))
    median_tax_rate = float(np.median(peer_values["tax_rate"]))
    operating_share = 1 - float(np.median(peer_values["cash_to_firm_value"]))
    target_ratio, target_tax = parse_elementwise_arguments(
        target_debt_to_equity=(
            median_ratio if target_debt_to_equity is None else target_debt_to_equity
        ),
        target_tax_rate=median_tax_rate if target_tax_rate is None else target_tax_rate,
    )

    def unlever_at_peer_medians(equity_beta: float) -> Any:
        return unlever(equity_beta, median_ratio, median_tax_rate, debt_beta, method)

    def compute_target_beta(equity_beta: float) -> Any:
        operating_beta = unlever_at_peer_medians(equity_beta) / operating_share
        return relever(operating_beta, target_ratio, target_tax, debt_beta, method)

    unlevered_beta = unlever_at_peer_medians(mean_beta)
    target_beta = compute_target_beta(mean_beta)
    standard_error = np.nan
    if beta_se is not None:
        mean_standard_error = float(np.mean(peer_values["beta_se"]))
        standard_error = compute_target_beta(mean_beta + mean_standard_error) - target_beta
    return BottomUp(
        peers=int(np.size(peer_values["betas"])),
        mean_beta=mean_beta,
        median_debt_to_equity=median_ratio,
        unlevered=unlevered_beta,
        cash_corrected=unlevered_beta / operating_share,
        target_debt_to_equity=target_ratio,
        beta=target_beta,
        se=standard_error,
    )


def _check_complete(peer_values: Mapping[str, Any]) -> None:
    """Raise a CapmError if an argument is empty or has a missing value."""
    for name, values in peer_values.items():
        if np.size(values) == 0:
            raise CapmError("is empty.", "Pass a value for each peer.", subject=(name, None))
        missing_positions = np.flatnonzero(np.isnan(values))
        if len(missing_positions):
            location = format_element_location(values, int(missing_positions[0]))
            raise CapmError(
                f"has a missing value{location}.",
                "Remove the peers that have missing values from every argument.",
                subject=(name, None),
            )
