"""Builders of simulated replies, in the shapes of Yahoo Finance's endpoints."""

import pandas as pd

_OPEN_TIME = pd.Timedelta(hours=9, minutes=30)
_CLOSE_TIME = pd.Timedelta(hours=16)


def build_chart(
    symbol,
    closes,
    *,
    adjusted_closes=None,
    splits=None,
    currency="USD",
    time_zone="America/New_York",
    is_session_open=False,
    company=None,
    instrument_type="EQUITY",
    **metadata,
):
    """Return the chart of `closes`, a Series by date whose NaN become nulls.

    `adjusted_closes` default to `closes`. `splits` maps a date to the new shares per old share.
    If `is_session_open`, the last bar is unfinished. `metadata` replaces keys of Yahoo's "meta".
    """
    dates = pd.DatetimeIndex(closes.index)
    open_times = convert_to_unix_times(dates + _OPEN_TIME, time_zone)
    (close_time,) = convert_to_unix_times(dates[-1:] + _CLOSE_TIME, time_zone)
    session = {"timezone": "", "start": open_times[-1], "end": close_time, "gmtoffset": 0}
    meta = {
        "currency": currency,
        "symbol": symbol,
        "instrumentType": instrument_type,
        "firstTradeDate": open_times[0],
        "regularMarketTime": close_time - 3600 if is_session_open else close_time,
        "exchangeTimezoneName": time_zone,
        "longName": company or f"{symbol} Inc.",
        "priceHint": 2,
        "currentTradingPeriod": {name: dict(session) for name in ("pre", "regular", "post")},
        "dataGranularity": "1d",
        "validRanges": ["1d", "5d", "1mo", "1y", "max"],
    }
    quote = dict.fromkeys(("open", "high", "low", "close"), _list_values(closes))
    quote["volume"] = [None if close is None else 1000 for close in quote["close"]]
    adjusted_values = _list_values(closes if adjusted_closes is None else adjusted_closes)
    result = {
        "meta": meta | metadata,
        "timestamp": open_times,
        "indicators": {"quote": [quote], "adjclose": [{"adjclose": adjusted_values}]},
    }
    if splits:
        split_times = convert_to_unix_times(pd.DatetimeIndex(list(splits)) + _OPEN_TIME, time_zone)
        events = {
            str(time): {"date": time, "numerator": ratio, "denominator": 1, "splitRatio": ""}
            for time, ratio in zip(split_times, splits.values(), strict=True)
        }
        result["events"] = {"splits": events}
    return {"chart": {"result": [result], "error": None}}


def build_timeseries(symbol, prefix, values_by_date, currency):
    """Return statements, given {ISO date: {item: value}} and the prefix "quarterly" or "annual"."""
    results = {}
    for date, value_by_item in sorted(values_by_date.items()):
        for item, value in value_by_item.items():
            name = prefix + item
            meta = {"symbol": [symbol], "type": [name]}
            result = results.setdefault(name, {"meta": meta, "timestamp": [], name: []})
            result["timestamp"].append(int(pd.Timestamp(date).timestamp()))
            result[name].append(
                {
                    "asOfDate": date,
                    "periodType": "3M" if prefix == "quarterly" else "12M",
                    "currencyCode": currency,
                    "reportedValue": {"raw": value, "fmt": str(value)},
                }
            )
    return {"timeseries": {"result": list(results.values()), "error": None}}


def convert_to_unix_times(local_times, time_zone):
    """Return the Unix time of each naive local time."""
    return pd.DatetimeIndex(local_times).tz_localize(time_zone).as_unit("s").asi8.tolist()


def _list_values(series):
    return [None if pd.isna(value) else float(value) for value in series]
