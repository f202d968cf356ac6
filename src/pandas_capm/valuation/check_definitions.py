"""The kinds of doubtful input that a study reports, with their messages."""

from __future__ import annotations

from typing import NamedTuple

from pandas_capm.validation import thresholds
from pandas_capm.valuation.labels import LABELS


class InputCheck(NamedTuple):
    """A kind of doubtful input."""

    option: str  # "" if the check is about no single option
    problem: str  # a clause that follows the option's name, or a whole one if there is no option
    advice: str
    is_warning: bool = False

    def format_message(self, values: str = "") -> str:
        """Return the problem and the advice as sentences, with the option's display name."""
        subject = f"The {LABELS[self.option].lower()} " if self.option else ""
        suffix = f" ({values})" if values else ""
        return f"{subject}{self.problem}{suffix}. {self.advice}"


_DEBT_ADVICE = "Check that both rates have the same currency, maturity and date."
_COMPONENT_ADVICE = "To add that column, list it among the debt columns."
_UNITS_ADVICE = "Check that both amounts have the same units."
CHECKS = {
    "debt_below_rf": InputCheck("cost_of_debt", "is below the risk-free rate", _DEBT_ADVICE, True),
    "negative_spread": InputCheck("credit_spread", "is negative", _DEBT_ADVICE, True),
    "small_spread": InputCheck(
        "",
        f"The cost of debt is less than {thresholds.MIN_TYPICAL_SPREAD:.1%} above the "
        "risk-free rate",
        "Check the units of the rates: 1.5% is 0.015, or 150 basis points.",
        True,
    ),
    "small_tax_rate": InputCheck(
        "",
        f"A tax rate is between 0 and {thresholds.MIN_TYPICAL_TAX_RATE:.0%}",
        "Check its unit: 25% is 0.25.",
        True,
    ),
    "unusual_added_premium": InputCheck(
        "",
        "A size, country or company-specific premium is unusually small or large",
        "Check its unit: 1% is 0.01.",
        True,
    ),
    "debt_above_equity": InputCheck(
        "cost_of_debt",
        "is above the cost of equity",
        "Lenders are paid first, so check that rate and whether the beta is too low.",
        True,
    ),
    "spread_above_equity": InputCheck(
        "credit_spread",
        "puts the cost of debt above the cost of equity",
        "Lenders are paid first, so check the spread and whether the beta is too low.",
        True,
    ),
    "debt_beta_above_equity": InputCheck(
        "debt_beta",
        "is above the equity beta",
        "Debt is less risky than equity, so check both betas.",
        True,
    ),
    "high_leverage": InputCheck(
        "debt_to_equity",
        "is far above every included peer's",
        "Check that it is a ratio of market values, and not a percentage.",
        True,
    ),
    "high_peer_leverage": InputCheck(
        "",
        "The peers have unusually high leverage and a low unlevered beta",
        "Check that debt, any leases and equity have the same units, that they are not swapped, "
        "and that equity is the market value. For banks and insurers, do not unlever.",
        True,
    ),
    "peer_leverage_outlier": InputCheck(
        "",
        "Some peers' net debt / equity is far above the median",
        "Check that their debt, any leases and equity have the same units, or exclude them.",
        True,
    ),
    "debt_component_outlier": InputCheck(
        "",
        "A component of some peers' debt is unusually large relative to their equity",
        _UNITS_ADVICE,
        True,
    ),
    "high_rf": InputCheck(
        "rf_annual", "is unusually high", "Check its unit and its currency.", True
    ),
    "unusual_premium": InputCheck("premium", "is outside the usual range", "Check its unit.", True),
    "small_debt": InputCheck(
        "", "Some peers' debt is very small relative to their equity", _UNITS_ADVICE, True
    ),
    "equity_below_rf": InputCheck(
        "",
        "The cost of equity is below the risk-free rate",
        "Check the signs of the beta and the premiums.",
        True,
    ),
    "index_currency": InputCheck(
        "",
        "An index is usually quoted in a currency other than the stated one",
        "State the currency of the index's own prices, and not that of the accounts.",
        True,
    ),
    "early_window": InputCheck(
        "",
        "The estimation window ends early",
        "Supply prices up to the valuation date.",
        True,
    ),
    "price_date": InputCheck(
        "",
        "Some market values in the peers table are not of the valuation date",
        "Use the same date for the template and the study.",
        True,
    ),
    "omitted_debt": InputCheck(
        "",
        "A column of debt is not among the debt columns",
        "List it too, unless it is their total.",
        True,
    ),
    "unused_cash": InputCheck(
        "", "A column that may be cash is not used", "To subtract it, rename it to cash.", True
    ),
    "unused_currency": InputCheck(
        "", "A column of currencies is not used", "To use it, rename it to currency.", True
    ),
    "blank_cash": InputCheck("", "Some peers' cash is blank", "It counts as 0."),
    "small_cash": InputCheck(
        "", "Some peers' cash is very small relative to their equity", _UNITS_ADVICE
    ),
    "unused_leases": InputCheck("", "Leases are not added to debt", _COMPONENT_ADVICE),
    "unused_preferred": InputCheck("", "Preferred stock is not added to debt", _COMPONENT_ADVICE),
    "negative_leverage": InputCheck(
        "debt_to_equity",
        "is negative",
        "Debt then has a negative weight, which is correct only if the target keeps its net cash.",
    ),
    "net_cash_peers": InputCheck(
        "",
        "The median peer has net cash",
        "The target is therefore assumed to have no debt.",
    ),
    "short_rf": InputCheck(
        "rf_annual",
        "is a short-term rate",
        "Long-lived cash flows usually require a government bond yield of ten years or more.",
    ),
    "unusual_selection": InputCheck(
        "selected_beta",
        "is outside the range of the included peers",
        "State the reason for it.",
    ),
    "insignificant_beta": InputCheck(
        "",
        "The peer group's beta is not significantly different from 0",
        "Compare other estimation windows and frequencies.",
    ),
    "few_peers": InputCheck(
        "",
        f"Fewer than {thresholds.MIN_PEER_COUNT} peers are included",
        "The result depends heavily on each of them.",
    ),
    "late_peer_data": InputCheck(
        "",
        "Some peer data are dated after the valuation date",
        "Check that they applied on that date.",
    ),
    "old_peer_data": InputCheck(
        "",
        f"Some peer data are more than {thresholds.MAX_PEER_DATA_AGE_DAYS} days old",
        "Check for later statements.",
    ),
    "unused_inputs": InputCheck(
        "", "Some inputs are not used", "Without unlevering, the result is a cost of equity."
    ),
}


class InputFinding(NamedTuple):
    """A check that a study failed."""

    check_name: str  # a key of `CHECKS`
    values: str  # the numbers or names that failed it

    @property
    def check(self) -> InputCheck:
        return CHECKS[self.check_name]
