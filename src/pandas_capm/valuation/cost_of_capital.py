"""Relever the peer group's unlevered beta, and derive the target's cost of equity and WACC."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.valuation.assumptions import ValuationAssumptions
from pandas_capm.valuation.equity_cost import NORMAL_CRITICAL_VALUE
from pandas_capm.valuation.group_beta import GroupBeta
from pandas_capm.valuation.leverage import compute_leverage, compute_levered_beta

_RESULT_DESCRIPTIONS = {"cost_of_equity": "the cost of equity", "wacc": "the WACC"}


@dataclass(frozen=True)
class CostOfCapital:
    """The inputs of the target's cost of capital.

    The methods accept a number or an array, and return NaN if a rate that they need is missing.
    """

    assumptions: ValuationAssumptions
    group_beta: float  # the statistic of the peers' unlevered betas
    standard_error: float  # of `group_beta`
    debt_to_equity: float
    tax_rate: float

    @property
    def result_name(self) -> str:
        """The row of `build_summary` that is the discount rate."""
        return "wacc" if self.assumptions.has_leverage else "cost_of_equity"

    @property
    def unlevered_beta(self) -> float:
        """The selected beta, or else the peer group's."""
        selected_beta = self.assumptions.selected_beta
        return self.group_beta if selected_beta is None else selected_beta

    @property
    def equity_beta(self) -> float:
        """`unlevered_beta` at the target's capital structure."""
        return float(self.relever_beta(self.unlevered_beta))

    @property
    def debt_weight(self) -> float:
        """Debt as a fraction of debt plus equity."""
        return self.debt_to_equity / (1 + self.debt_to_equity)

    @property
    def cost_of_debt(self) -> float:
        """The pre-tax cost of debt, as passed or as the risk-free rate plus the credit spread."""
        if self.assumptions.credit_spread is None:
            return _to_number(self.assumptions.cost_of_debt)
        return _to_number(self.assumptions.rf_annual) + self.assumptions.credit_spread

    @property
    def after_tax_cost_of_debt(self) -> float:
        return self.cost_of_debt * (1 - self.tax_rate)

    def relever_beta(self, unlevered_beta: Any) -> Any:
        """Return the equity beta at the target's capital structure."""
        leverage = compute_leverage(self.debt_to_equity, self.tax_rate, self.assumptions.unlever)
        return compute_levered_beta(unlevered_beta, leverage, self.assumptions.debt_beta)

    def compute_cost_of_equity(self, equity_beta: Any, premium_change: float = 0.0) -> Any:
        """Return the cost of equity, after adding `premium_change` to the equity risk premium."""
        rates = self.assumptions
        premium = _to_number(rates.premium) + premium_change
        added_premiums = rates.size_premium + rates.country_premium + rates.extra_premium
        return _to_number(rates.rf_annual) + equity_beta * premium + added_premiums

    def compute_discount_rate(self, equity_beta: Any, premium_change: float = 0.0) -> Any:
        """Return the result `result_name` for an equity beta."""
        cost_of_equity = self.compute_cost_of_equity(equity_beta, premium_change)
        if not self.assumptions.has_leverage:
            return cost_of_equity
        return self._compute_weighted_cost(cost_of_equity, self.after_tax_cost_of_debt)

    def _compute_weighted_cost(self, cost_of_equity: Any, cost_of_debt: float) -> Any:
        """Return the weighted average, which requires no cost of debt if there is no debt."""
        if self.debt_to_equity == 0:
            return cost_of_equity
        return (1 - self.debt_weight) * cost_of_equity + self.debt_weight * cost_of_debt

    def build_summary(self) -> pd.DataFrame:
        """Return each result with its 95% confidence interval. A missing rate gives NaN."""
        assumptions = self.assumptions
        margin = NORMAL_CRITICAL_VALUE * self.standard_error
        offsets = np.array([0, -margin, margin])
        rows = {
            "group_unlevered": self.group_beta + offsets,
            "unlevered": self.unlevered_beta + offsets,
        }
        rows["beta"] = self.relever_beta(rows["unlevered"])
        rows["cost_of_equity"] = self.compute_cost_of_equity(rows["beta"])
        if assumptions.has_leverage:
            rows["wacc"] = self.compute_discount_rate(rows["beta"])
            rows["vanilla_wacc"] = self._compute_weighted_cost(
                rows["cost_of_equity"], self.cost_of_debt
            )
            rows["pretax_wacc"] = rows["wacc"] / (1 - self.tax_rate)
        real_growth = (1 + rows[self.result_name]) / (1 + _to_number(assumptions.inflation))
        converted_growth = real_growth * (1 + _to_number(assumptions.target_inflation))
        rows[f"real_{self.result_name}"] = real_growth - 1
        rows[f"converted_{self.result_name}"] = converted_growth - 1
        return pd.DataFrame.from_dict(rows, "index", columns=["value", "low", "high"])

    def require_result(self, result_name: str) -> float:
        """Return "cost_of_equity" or "wacc", or raise a CapmError for a missing input."""
        if result_name == "wacc" and not self.assumptions.has_leverage:
            raise CapmError(
                "gives a cost of equity, and no WACC.",
                "Use the cost of equity, or repeat the study with a leverage formula.",
                subject=("unlever", self.assumptions.unlever),
            )
        required_names = ["rf_annual", "premium"]
        has_spread = self.assumptions.credit_spread is not None
        if result_name == "wacc" and self.debt_to_equity != 0 and not has_spread:
            required_names.append("cost_of_debt")
        for name in required_names:
            if getattr(self.assumptions, name) is None:
                raise CapmError(
                    f"is required for {_RESULT_DESCRIPTIONS[result_name]}, but was not passed.",
                    "Repeat the study with the annual rate on the valuation date, as a decimal.",
                    subject=(name, None),
                )
        return float(self.build_summary()["value"][result_name])


def build_cost_of_capital(group: GroupBeta, assumptions: ValuationAssumptions) -> CostOfCapital:
    """Return the target's inputs. Its leverage and tax rate default to the peers' medians."""
    debt_to_equity, tax_rate = assumptions.debt_to_equity, assumptions.tax_rate
    if debt_to_equity is None:
        # Net cash would give debt a negative weight, and a WACC above the cost of equity.
        debt_to_equity = float(np.maximum(group.compute_median("debt_to_equity"), 0))
    if tax_rate is None:
        tax_rate = group.compute_median("tax")
    return CostOfCapital(
        assumptions=assumptions,
        group_beta=group.unlevered_beta,
        standard_error=group.standard_error,
        debt_to_equity=debt_to_equity,
        tax_rate=tax_rate,
    )


def _to_number(rate: float | None) -> float:
    return np.nan if rate is None else rate
