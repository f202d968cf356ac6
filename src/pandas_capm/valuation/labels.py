"""The display names of a study's inputs and results."""

LABELS = {
    # The options of `study`.
    "peers": "Peers table",
    "prices": "Prices",
    "market": "Market index",
    "fx": "Exchange rates",
    "rf_annual": "Risk-free rate",
    "premium": "Equity risk premium",
    "size_premium": "Size premium",
    "country_premium": "Country risk premium",
    "extra_premium": "Company-specific premium",
    "cost_of_debt": "Pre-tax cost of debt",
    "credit_spread": "Credit spread",
    "inflation": "Inflation",
    "target_inflation": "Inflation, cash flow currency",
    "tax_rate": "Target tax rate",
    "debt_to_equity": "Target debt / equity",
    "debt_beta": "Debt beta",
    "selected_beta": "Selected beta",
    "segment_weights": "Segment weights",
    # The drivers of the bridge that are not options.
    "peer_betas": "Peers' equity betas",
    "peer_leverage": "Peers' leverage",
    # The rows of the summary.
    "group_unlevered": "Beta of the peer group",
    "unlevered": "Unlevered beta",
    "beta": "Equity beta",
    "cost_of_equity": "Cost of equity",
    "real_cost_of_equity": "Real cost of equity",
    "converted_cost_of_equity": "Cost of equity, cash flow currency",
    "wacc": "WACC",
    "vanilla_wacc": "Vanilla WACC",
    "pretax_wacc": "Pre-tax WACC (gross-up)",
    "real_wacc": "Real WACC",
    "converted_wacc": "WACC, cash flow currency",
}
