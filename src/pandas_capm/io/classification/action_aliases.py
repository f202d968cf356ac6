"""The headings of the columns that reveal splits and distributions, in normalized form."""

from pandas_capm.io.classification import vendor_aliases

# Previous closes and changes that an exchange or a vendor adjusts for corporate actions.
ADJUSTED_REFERENCES = (
    *vendor_aliases.PREVIOUS_CLOSES,
    *vendor_aliases.parse_names("""
        pctchg 涨跌幅 漲跌幅 涨跌额 日增长率 등락률 대비 totalreturn dailytotalreturn dlyret mthret
    """),
    *vendor_aliases.PERCENT_RETURNS,
)
# Changes that may be a user's own formula.
OTHER_REFERENCES = (
    *vendor_aliases.parse_names("""
        change chg pctchange changepct percentchange changepercent pchange chgpct1d var 前日比
    """),
    *(name for name in vendor_aliases.RETURNS if name not in ADJUSTED_REFERENCES),
)
# yfinance's heading. It shows that the closes are already adjusted, apart from Yahoo's errors.
YFINANCE_SPLITS = "stocksplits"
ACTION_FIELDS = frozenset(
    ADJUSTED_REFERENCES
    + OTHER_REFERENCES
    + vendor_aliases.DIVIDENDS
    + vendor_aliases.CAPITAL_GAINS
    + vendor_aliases.SPLIT_RATIOS
)
