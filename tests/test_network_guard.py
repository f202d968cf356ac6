"""The suite's own guard. Audit events simulate other hosts, so no test here can contact one."""

import os
import sys

import pandas as pd
import pytest

from tests.support.programs import run_python
from tests.support.startup.network_guard import NetworkAccessError


@pytest.mark.parametrize(
    ("event", "arguments"),
    [
        ("socket.getaddrinfo", ["vendor.invalid", 443, 0, 0, 0]),
        ("socket.gethostbyname", [b"vendor.invalid"]),
        ("socket.connect", [None, ("vendor.invalid", 443)]),
        ("socket.sendto", [None, ("vendor.invalid", 53)]),
    ],
)
def test_other_host_is_blocked(event, arguments):
    # Under xdist, sitecustomize has installed a second copy of the guard and of its error.
    with pytest.raises(BaseException, match="not a loopback address") as error_info:
        sys.audit(event, *arguments)
    assert error_info.typename == NetworkAccessError.__name__


def test_environment_has_no_proxy():
    assert [name for name in os.environ if name.lower().endswith("_proxy")] == ["NO_PROXY"]


def test_libcurl_is_blocked(http_server):
    import curl_cffi

    with pytest.raises(BaseException, match="libcurl was called"):
        curl_cffi.get(http_server.origin)
    assert http_server.requested_paths == []


def test_child_process_is_guarded(http_server):
    code = f"""
        import sys, curl_cffi
        for send in (
            lambda: curl_cffi.get("{http_server.origin}"),
            lambda: sys.audit("socket.connect", None, ("vendor.invalid", 443)),
        ):
            try:
                send()
            except BaseException as error:
                print(type(error).__name__)
    """
    assert run_python(code).split() == [NetworkAccessError.__name__] * 2


def test_replay_serves_statements_and_quotes(yahoo):
    import yfinance

    yahoo.add_chart("AAA", pd.Series([10.0], pd.to_datetime(["2024-06-28"])))
    yahoo.add_balance_sheets("AAA", {"2024-03-31": {"TotalDebt": 5e9}})
    yahoo.add_quote("AAA", financialCurrency="EUR")
    ticker = yfinance.Ticker("AAA")
    assert ticker.get_balance_sheet(freq="quarterly").loc["TotalDebt"].tolist() == [5e9]
    assert ticker.info["financialCurrency"] == "EUR"
