"""The names that data vendors give to columns. To support another vendor, add its names here.

Names are stored normalized, so that case, accents and punctuation do not matter.
"""

import re
import unicodedata
from functools import lru_cache

# An upper-case heading up to this length, such as LOW or NAV, may be a ticker rather than a field.
MAX_SHORT_TICKER_LENGTH = 4
_MAX_NAME_LENGTH = 200
_BRACKETED_PATTERN = re.compile(r"\(.*?\)|\[.*?\]")
_NON_ALPHANUMERIC_PATTERN = re.compile(r"[\W_]")


def normalize_text(name: str) -> str:
    """Reduce `name` to lower-case letters and digits without accents."""
    name = name[:_MAX_NAME_LENGTH]
    if name.isascii() and name.isalnum():
        return name.lower()
    letters = unicodedata.normalize("NFKD", name).lower().replace("\u0131", "i")
    return _NON_ALPHANUMERIC_PATTERN.sub("", letters)


@lru_cache(maxsize=8192)
def normalize_heading(name: str) -> str:
    """Normalize `name` like `normalize_text`, and also remove any text in brackets."""
    if "(" in name or "[" in name:
        name = _BRACKETED_PATTERN.sub("", name[:_MAX_NAME_LENGTH]) or name
    return normalize_text(name)


def parse_names(text: str) -> tuple[str, ...]:
    """Split a whitespace-separated list of names, and normalize each."""
    return tuple(map(normalize_text, text.split()))


# Each list is in order of preference.
DATES = parse_names("""
    date dates data datum fecha dato pvm tarih tanggal ngày дата 日付 日期 날짜 일자 시점 tradedate
    tradingdate observationdate caldt dlycaldt mthcaldt datadate exchangedate pricedate
    pricingdate calcdate effectivedate timeperiod trddt traddt 交易日期 データ日付 dtyyyymmdd
    yyyymmdd yymmdd datetime timestamp yyyymm day week month time period quarter year
""")
DATE_PARTS = {
    **dict.fromkeys(parse_names("year yr yyyy jahr année año ano anno jaar år 年"), "year"),
    **dict.fromkeys(parse_names("month mth mo mm monat mois mes mese maand månad 月"), "month"),
    **dict.fromkeys(parse_names("day dd tag jour día giorno dag 日"), "day"),
}
IDS = parse_names("""
    permno gvkey gvkeyx ticker symbol tic ric instrument fsymid isin cusip secid identifier
    id asset stock security code name
""")
# These are ids even if they are numbers and the table has only one asset.
NUMERIC_IDS = ("permno", "gvkey", "gvkeyx")
ADJUSTED_CLOSES = parse_names("""
    totreturnindexgrossdvds totreturnindexnetdvds totalreturnindex totreturnind netreturnind
    totalreturnsindex netreturnindex nettotalreturnindex
    returnindex ri prccddiv iqclosepriceadj dividendadjustedsharepricing adjclose
    adjustedclose closeadj closeadjusted adjusted adjustedprice adjprice adjclosingprice
    adjustedclosingprice adjustedcloseprice adjcloseprice 調整後終値 終値調整値
    수정종가 수정주가 复权收盘价
    adjcloseadjustedclosepriceadjustedforsplitsanddividendandorcapitalgaindistributions
""")
CLOSES = parse_names("""
    close closelast closingprice closeprice priceclose pxlast lastprice last price nav prccd
    prccm trdprc1 trpriceclose trcloseprice iqcloseprice iqlastsaleprice sharepricing
    indexvalue priceindex p pi pprice fgprice clsprc clspric
    prices closingprices
    closeclosepriceadjustedforsplits dlyprc dlyclose mthprc prc unadjustedprice up
    zamkniecie ultimo fechamento cierre schlusskurs schluss zuletzt dernier cloture chiusura
    slotkoers stängningskurs lukkekurs slutkurs sluttkurs päätöskurssi kapanis şimdi
    terakhir цена закрытие 終値 收盘价 收盘 收盤價 종가
""")
# Prices without adjustment. CRSP's are negative where they are the midpoint of bid and ask.
UNADJUSTED_CLOSES = parse_names("prc dlyprc dlyclose mthprc unadjustedprice up")
# Returns that their vendors quote in percent.
PERCENT_RETURNS = parse_names("""
    trt1m daytodaytotreturngrossdvds daytodaytotreturnnetdvds trtotalreturn1d ptotalreturnc
""")
RETURNS = (
    *parse_names("ret dlyret mthret totalreturn totalreturns dailytotalreturn"),
    *PERCENT_RETURNS,
    *parse_names("""
        return returns dailyreturn dailyreturns weeklyreturn weeklyreturns monthlyreturn
        monthlyreturns simplereturn stockreturn stockreturns dretwd rendite rendement
        rendimento rentabilidad retorno avkastning 収益率 收益率 수익률 retx dlyretx mthretx
    """),
)
# Other columns of a long table that contain returns, in the same units as the assets' returns.
LONG_TABLE_RETURNS = parse_names(
    "sprtrn vwretd vwretx ewretd ewretx dlret market mkt mktrf rf smb hml rmw cma umd"
)
DELISTING_RETURN = "dlret"
# A price is divided by a split factor, and multiplied by a dividend factor.
SPLIT_FACTORS = parse_names("ajexdi ajexm cfacpr dlycumfacpr mthcumfacpr")
DIVIDEND_FACTORS = parse_names("trfd trfm")
# Vendors multiply or divide by these, so the prices must show which.
ADJUSTMENT_FACTORS = parse_names("adjfactor adjustmentfactor adjustfactor 复权因子")
# New shares for each old one, on the day of a split.
SPLIT_RATIOS = parse_names(
    "stocksplits stocksplit split splits splitratio splitcoefficient splitfactor"
)
OPEN_HIGH_LOW = parse_names("""
    open high low openingprice openprice highprice lowprice adjopen adjhigh adjlow pxopen
    pxhigh pxlow openprc high1 low1 priceopen pricehigh pricelow po ph pl iqopenprice
    iqhighprice iqlowprice bidlo askhi dlyopen dlyhigh dlylow prcod prchd prcld otwarcie
    najwyzszy najnizszy abertura maxima minima apertura maximo minimo massimo eroffnung
    erster hoch tief ouverture plushaut plusbas acilis yüksek düşük откр макс мин 始値 高値 安値
    开盘价 开盘 最高价 最低价 最高 最低 開盤價 最高價 最低價 시가 고가 저가
""")
PREVIOUS_CLOSES = parse_names("""
    preclose prevclose previousclose prevcloseprice previouscloseprice 前收盘 前收盘价 昨收
    昨收价 昨收盘 기준가
""")
# Cash per share, on the ex-date.
DIVIDENDS = parse_names("""
    dividends dividend dividendamount divcash exdividend div divamt cashdividend dividendpershare
    distribution distributions dividende dividendo dividendos
""")
CAPITAL_GAINS = parse_names("capitalgains capitalgain")
OTHER_FIELDS = (
    OPEN_HIGH_LOW
    + PREVIOUS_CLOSES
    + DIVIDENDS
    + CAPITAL_GAINS
    + parse_names("""
    volume vol change bid ask averageprice totalvolume turnover trades openint vwap wap
    adjvolume marketcap marketvalue currency net chg flow pxvolume pxbid pxask curmktcap
    eqyshout chgpct1d acvoluns companymarketcap mv vo iqvolume iqmarketcap cvol pvolume
    fgvolume cumulativereturn shrout cfacshr dlyvol dlycap dlybid dlyask mthvol mthcap
    cshtrd cshoc cshom iid wolumen var volumen hacim объём 出来高 成交量 涨跌幅 거래량
""")
)
PRICE_FIELDS = ADJUSTED_CLOSES + CLOSES
FIELDS = frozenset(
    PRICE_FIELDS
    + RETURNS
    + OTHER_FIELDS
    + ADJUSTMENT_FACTORS
    + SPLIT_FACTORS
    + DIVIDEND_FACTORS
    + SPLIT_RATIOS
)
# The fields that can be an asset's series.
SERIES_FIELDS = frozenset(PRICE_FIELDS + RETURNS)

# Labels of rows above the data that describe the columns but do not name them.
METADATA_LABELS = parse_names("""
    currency crncy curr ccy unit units frequency periodicity start end startdate enddate
    source pricingsource indexlevel decimals unitmultiplier lastupdate sector industry
    exchange country weight weights beta alpha mean average
""")
# A sign such as "%", "$" or "-" normalizes to the empty string.
UNITS = (
    "",
    *parse_names("""
        usd eur gbp gbx chf jpy cad aud cny hkd inr sek nok dkk brl zar percent pct shares
        points index units na d w m q y daily weekly monthly quarterly yearly
    """),
)
# Sheet names and titles that do not identify an asset.
GENERIC_NAMES = frozenset((*UNITS, *FIELDS, *DATES)) - {
    *parse_names("index p pi ri up d w m q y")
} | {
    *parse_names("""
        prices returns sheet worksheet table history pricehistory historicaldata
        historicalprices rawdata input inputs export download daten dati datos
    """)
}

CRSP_MISSING_LETTERS = frozenset("ABCDEPST")
# Datastream's errors, and the rows that Yahoo's web table has for events.
NO_VALUE_PATTERN = re.compile(
    r"\$\$ER.*|[\d.,:/$ ]+(dividend|stock splits?|capital gain)", re.I | re.S
)
# Phrases that identify Ken French's files, which are in percent but do not state it.
FRENCH_LIBRARY_PHRASES = ("crsp database", "bloomberg database", "kenneth r. french", "mkt-rf")

# Bills quoted at a discount, with their days to maturity.
DISCOUNT_RATES = {
    **dict.fromkeys(parse_names("dtb4wk tb4wk wtb4wk"), 28),
    **dict.fromkeys(parse_names("dtb3 tb3ms wtb3ms irx"), 91),
    **dict.fromkeys(parse_names("dtb6 tb6ms wtb6ms"), 182),
    **dict.fromkeys(parse_names("dtb1yr tb1yr wtb1yr"), 364),
}
TREASURY_DISCOUNT_PATTERN = re.compile(r"(\d{1,2})weeks?bankdiscount")
# Cboe and Nasdaq quote these as ten times the yield. Yahoo quotes the yield.
CBOE_YIELDS = parse_names("irx fvx tnx tyx")
# FRED's and Bloomberg's codes, the Bank of England's, and the US Treasury's headings.
PERCENT_RATE_PATTERN = re.compile(
    r"[dw]?gs\d+(mo|m|yr)?|dff|fedfunds|effr|sofr|estr|sonia|usgg\w+|iu[dmq][a-z]{4}"
    r"|\d{1,2}(mo|month|yr)|\d{1,2}weeks?couponequivalent|\w*euribor\w*|\w+bondyield"
)
# FRED's codes of spreads and of corporate bond yields, all in percent. ICE BofA's codes end in EY
# or SYTW for a yield, and in TRIV for a total return index.
SPREAD_CODE_PATTERN = re.compile(
    r"baml[che]\w{3,}(?<!ey)(?<!sytw)(?<!triv)|(aaa|baa)(10y|ff)m?|t10y(2y|3m|ff)m?|tedrate"
)
YIELD_CODE_PATTERN = re.compile(
    r"baml[che]\w{3,}(ey|sytw)|[dw](aaa|baa)|hqmcb\d+yrp?|[dw]?gs\d+|irltlt01\w+"
)
# FRED's and the Bank of England's codes of series that have one value for each month.
MONTHLY_RATE_CODE_PATTERN = re.compile(
    r"gs\d+m?|tb(\d+ms|4wk|1yr)|fedfunds|irltlt01\w+m156n|hqmcb\d+yrp?|ium[a-z]{4}"
    r"|(aaa|baa)(10y|ff)m|t10y(2y|3m|ff)m"
)
_PERIOD = "(?:annual(?:i[sz]ed)?|yearly|monthly|weekly|daily|pa)?"
_RATE_NAME_PATTERN = re.compile(
    rf"{_PERIOD}(rf|rfr|rates?|yields?){_PERIOD}"
    r"|\w*(riskfree|tbill|risikolos|risikofrei|sansrisque|librederiesgo|livrederisco|无风险)\w*"
    r"|\w*\d{1,2}(y|yr|years?|m|months?)\w*(yield|rate)"
)
# A bond's name can head either its yield or its returns.
BOND_PATTERN = re.compile(r"\w*\d(y|yr|year)(us)?(treasury|treasuries|bund|gilt|note|bond)s?")
_MATURITY_PATTERN = re.compile(r"(?<!\d)\d{1,2}[ _-]?(y|yrs?|years?)(?![a-z])", re.IGNORECASE)
# These are only hints, which the values must confirm: "USTB3M", "Bund 10Y", "DE10Y", "Fed funds".
_ISSUER = (
    "tb|bills?|ust|treasury|treasuries|bund|gilts?|jgb|oat|btp|gsec|govt?|bonds?|notes?|swap|libor"
)
_TERM = r"\d{1,2}(?:[mwy]|mo|yrs?|(?:month|week|year)s?)"
_YIELD_HINT_PATTERN = re.compile(
    rf"[a-z]{{0,12}}(?:{_ISSUER}){_TERM}|[a-z]{{0,3}}{_TERM}[a-z]{{0,3}}(?:{_ISSUER})+"
    rf"|[a-z]{{0,7}}\d{{1,2}}(?:y|yrs?|years?)|\w*(?:{_ISSUER}|interest|policy)(?:yield|yld|rate)s?"
    r"|[a-z]{2}\d{1,2}[my]trr|gt?b?[a-z]{0,3}\d{1,2}[my]?govt|(?:uk)?gilts?|bunds?"
    r"|fedfunds(?:rate)?|selic|cdi|[a-z]{1,3}ibor\w{0,3}"
)
_ANNUAL_PATTERN = re.compile(r"annual|year|yield|\bp\.? ?a\b", re.IGNORECASE)
_PERIODIC_PATTERN = re.compile(
    r"monthly|weekly|daily|per (month|week|day)|/ ?12|return", re.IGNORECASE
)

_FILE_NAME_AFFIX_PATTERN = re.compile(
    r"^HistoricalData_|(_d|_w|_m| Stock Price History| Historical Data| Dados Hist\w+)$",
    re.IGNORECASE,
)
_DATE_RANKS = {name: DATES.index(name) for name in DATES}
_DATE_SUFFIX_RANK = len(DATES)
_NOT_A_DATE_RANK = _DATE_SUFFIX_RANK + 1


def rank_date_heading(heading: str) -> int:
    """Rank a heading as the name of the date column. A lower rank is a better match."""
    name = normalize_heading(heading)
    if name in _DATE_RANKS:
        return _DATE_RANKS[name]
    has_date_suffix = name.rstrip("0123456789").endswith(("date", "dates"))
    return _DATE_SUFFIX_RANK if has_date_suffix else _NOT_A_DATE_RANK


def is_date_heading(heading: str) -> bool:
    """Return whether a heading is in `DATES` or ends in "date", as "Settlement date" does."""
    return rank_date_heading(heading) < _NOT_A_DATE_RANK


def is_standard_date_heading(heading: str) -> bool:
    """Return whether a heading is in `DATES`."""
    return normalize_heading(heading) in _DATE_RANKS


def is_id_heading(heading: str) -> bool:
    """Return whether a heading, such as "Ticker", names the column that identifies the assets."""
    return normalize_heading(heading) in IDS


def is_unit(text: str) -> bool:
    """Return whether `text` is a unit or a frequency, such as "USD", "%" or "daily"."""
    return normalize_heading(text) in UNITS


def is_generic_name(text: str) -> bool:
    """Return whether a title or a sheet name, such as "Prices", does not identify an asset."""
    name = normalize_heading(text)
    return name in GENERIC_NAMES or name.removesuffix("data") in GENERIC_NAMES


def is_rate_name(text: str) -> bool:
    """Return whether `text` is the code or the description of an interest rate."""
    name = normalize_heading(text)
    return is_quoted_rate_code(name) or _RATE_NAME_PATTERN.fullmatch(name) is not None


def suggests_yield(text: str) -> bool:
    """Return whether `text` resembles the name of a bill, a bond or an interbank rate."""
    return _YIELD_HINT_PATTERN.fullmatch(normalize_heading(text)) is not None


def is_annual_rate_name(name: str) -> bool | None:
    """Return whether a rate is annual rather than per period, or None if `name` does not tell."""
    if _PERIODIC_PATTERN.search(name):
        return None if re.search(r"annual|yearly", name, re.IGNORECASE) else False
    if is_quoted_rate_code(normalize_heading(name)) or _ANNUAL_PATTERN.search(name):
        return True
    return None


def has_maturity_in_years(name: str) -> bool:
    """Return whether `name` denotes a bond by its maturity, as "US 10Y" does."""
    return bool(_MATURITY_PATTERN.search(name) or BOND_PATTERN.fullmatch(normalize_heading(name)))


def is_percent_rate_code(code: str) -> bool:
    """Return whether a normalized name is the code of a rate that is always quoted in percent."""
    patterns = (PERCENT_RATE_PATTERN, SPREAD_CODE_PATTERN, YIELD_CODE_PATTERN)
    return any(pattern.fullmatch(code) for pattern in patterns)


def is_quoted_rate_code(code: str) -> bool:
    """Return whether a normalized heading is a vendor's code of an interest rate."""
    return code in DISCOUNT_RATES or code in CBOE_YIELDS or is_percent_rate_code(code)


def strip_file_name_affixes(stem: str) -> str:
    """Remove what vendors add to an asset's name in a file name, such as " Historical Data"."""
    return _FILE_NAME_AFFIX_PATTERN.sub("", stem) or stem
