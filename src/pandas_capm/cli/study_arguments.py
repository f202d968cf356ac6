"""The flags of `capm study`, with their help texts."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pandas_capm.cli.arguments import (
    ADDRESS_HELP,
    PRESET_HELP,
    SELECTOR_HELP,
    AcceptFlag,
    DayfirstFlag,
    DecimalFlag,
    EncodingFlag,
    ExcludeFlag,
    MarketFlag,
    RefreshFlag,
    RfUnitsFlag,
    declare_units_flag,
)
from pandas_capm.cli.flags import declare_argument, declare_flag
from pandas_capm.io.options import ReadOptions

_declare_beta_flag = functools.partial(declare_flag, section="Peer betas")
_declare_cost_flag = functools.partial(
    declare_flag,
    section="Rates (annual; write 0.04, 4% or 400bp. A file is read on the valuation date)",
)
_declare_leverage_flag = functools.partial(declare_flag, section="Leverage")
_declare_workbook_flag = functools.partial(declare_flag, section="Workbook")


@dataclass(frozen=True)
class StudyArguments:
    """The unparsed flags that describe a peer study's data and assumptions."""

    files: Annotated[
        list[str] | None,
        declare_argument(
            "The peers table, followed by the price files of the peers and of any local indexes. "
            f"A peer with a beta_override needs no prices. {ADDRESS_HELP} {SELECTOR_HELP}",
            "PEERS FILES",
        ),
    ] = None
    market: MarketFlag = None
    example: Annotated[
        bool, declare_flag("Use the bundled simulated peers instead of files.", "--example")
    ] = False
    template: Annotated[
        Path | None,
        declare_flag(
            "Only write a peers table to this .csv or .xlsx file, with a row for each asset in "
            "FILES. The row of a yahoo: symbol has its figures at --as-of. Omit PEERS.",
            metavar="FILE",
        ),
    ] = None
    as_of: Annotated[
        str | None,
        _declare_beta_flag("Valuation date. Default: the market's last date.", metavar="DATE"),
    ] = None
    preset: Annotated[
        str | None, _declare_beta_flag(f"{PRESET_HELP} Default: '2Y W'.", metavar="NAME")
    ] = None
    fx: Annotated[
        list[str] | None,
        _declare_beta_flag(
            "File of exchange rates, or an address such as ecb:. Can be repeated.", metavar="FILE"
        ),
    ] = None
    currency: Annotated[
        str | None,
        _declare_beta_flag(
            "Three-letter code of the currency in which the market index is quoted. It is required "
            "if the peers have a currency. For several indexes, write INDEX=CODE,INDEX=CODE.",
            metavar="CODE",
        ),
    ] = None
    compare_to: Annotated[
        str | None,
        _declare_beta_flag(
            "Earlier valuation date. The workbook explains the change in beta and WACC since then.",
            metavar="DATE",
        ),
    ] = None
    statistic: Annotated[
        str | None,
        _declare_beta_flag(
            "Statistic of the peers' betas: median (default) or mean.", metavar="NAME"
        ),
    ] = None
    selected_beta: Annotated[
        float | None,
        _declare_beta_flag("Unlevered beta to use in place of that statistic.", metavar="BETA"),
    ] = None
    segment_weights: Annotated[
        str | None,
        _declare_beta_flag(
            "Weight in the target of each value of the column segment, as in Media=60%,Parks=40%.",
            metavar="WEIGHTS",
        ),
    ] = None
    rf: Annotated[
        str | None,
        _declare_cost_flag(
            "Risk-free rate, which may be an address such as fred:DGS10.",
            "--rf",
            "--rf-annual",
            metavar="RATE_OR_FILE",
        ),
    ] = None
    premium: Annotated[
        str | None, _declare_cost_flag("Equity risk premium.", metavar="RATE_OR_FILE")
    ] = None
    size_premium: Annotated[
        float | None, _declare_cost_flag("Size premium. Default: 0.", metavar="RATE")
    ] = None
    country_premium: Annotated[
        float | None, _declare_cost_flag("Country risk premium. Default: 0.", metavar="RATE")
    ] = None
    extra_premium: Annotated[
        float | None, _declare_cost_flag("Company-specific premium. Default: 0.", metavar="RATE")
    ] = None
    cost_of_debt: Annotated[
        str | None, _declare_cost_flag("Pre-tax cost of debt.", metavar="RATE_OR_FILE")
    ] = None
    credit_spread: Annotated[
        str | None,
        _declare_cost_flag(
            "Spread over the risk-free rate, in place of --cost-of-debt.", metavar="RATE_OR_FILE"
        ),
    ] = None
    inflation: Annotated[
        float | None,
        _declare_cost_flag(
            "Expected inflation in the currency of the rates. It gives the real WACC.",
            metavar="RATE",
        ),
    ] = None
    target_inflation: Annotated[
        float | None,
        _declare_cost_flag(
            "Expected inflation in the currency of the cash flows. With --inflation, it gives "
            "the WACC in that currency.",
            metavar="RATE",
        ),
    ] = None
    tax_rate: Annotated[
        float | None,
        _declare_leverage_flag("Tax rate of the target. Default: the peer median.", metavar="RATE"),
    ] = None
    debt_to_equity: Annotated[
        float | None,
        _declare_leverage_flag(
            "Debt-to-equity ratio of the target. Default: the peer median.", metavar="RATIO"
        ),
    ] = None
    debt_beta: Annotated[
        float | None, _declare_leverage_flag("Beta of debt. Default: 0.", metavar="BETA")
    ] = None
    unlever: Annotated[
        str | None,
        _declare_leverage_flag(
            "Unlevering formula: hamada (default) or harris-pringle. For banks and insurers, "
            "none gives a cost of equity without balance sheets.",
            metavar="FORMULA",
        ),
    ] = None
    debt_columns: Annotated[
        list[str] | None,
        _declare_leverage_flag(
            "Columns of the peers table to sum as debt, such as debt,leases.", metavar="COLUMNS"
        ),
    ] = None
    title: Annotated[
        str | None, _declare_workbook_flag("Name of the entity that is valued.", metavar="TEXT")
    ] = None
    source: Annotated[
        list[str] | None,
        _declare_workbook_flag(
            "Source of an input, which is peers, prices or the name of a flag, as in "
            "premium=TEXT. Can be repeated. Default: the name of the input's file.",
            metavar="INPUT=TEXT",
        ),
    ] = None
    exclude: ExcludeFlag = None
    accept: AcceptFlag = None
    rf_units: RfUnitsFlag = None
    premium_units: Annotated[str | None, declare_units_flag("--premium")] = None
    cost_of_debt_units: Annotated[str | None, declare_units_flag("--cost-of-debt")] = None
    credit_spread_units: Annotated[str | None, declare_units_flag("--credit-spread")] = None
    dayfirst: DayfirstFlag = None
    decimal: DecimalFlag = None
    encoding: EncodingFlag = None
    refresh: RefreshFlag = False

    @property
    def read_options(self) -> ReadOptions:
        """The options for reading the prices and the rates."""
        return {
            "dayfirst": self.dayfirst,
            "decimal": self.decimal,
            "encoding": self.encoding,
            "refresh": self.refresh,
        }
