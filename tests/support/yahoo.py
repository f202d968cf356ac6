"""Run the real yfinance client on registered replies. Tests get one from the fixture `yahoo`."""

import json
import os
import pickle
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock
from urllib.parse import unquote, urlsplit

from tests.support.data import ROOT, require_public_data
from tests.support.yahoo_replies import build_chart, build_timeseries

ENDPOINT_BY_PATH = {
    "/v8/finance/chart/": "chart",
    "/fundamentals-timeseries/": "timeseries",
    "/v7/finance/quote": "quote",
    "/v10/finance/quoteSummary/": "summary",
}
_NOT_FOUND = {"result": None, "error": {"code": "Not Found", "description": "No data found"}}
_HTML_PAGE = "<html><body>Sorry, something went wrong.</body></html>"
_REPLY_BY_FAILURE = {
    "429": (429, "Too Many Requests"),
    "500": (500, _HTML_PAGE),
    "html": (200, _HTML_PAGE),
    "empty": (200, ""),
}
_ROOT_KEY_BY_ENDPOINT = {"summary": "quoteSummary", "quote": "quoteResponse"}
_CHILD_CODE = (
    "import sys; sys.path.append(sys.argv.pop(1)); "
    "from tests.support.yahoo import run_replayed_command; run_replayed_command()"
)


class YahooRequest(NamedTuple):
    """A request for data. Requests for cookies and crumbs are not logged."""

    endpoint: str  # a value of ENDPOINT_BY_PATH
    symbol: str
    url: str
    timeout: float


class YahooReplay:
    """Replies by symbol. Any other symbol gets Yahoo's reply for an unknown one."""

    def __init__(self):
        self.bodies = {}  # by the name of a recording, such as "chart_AAPL"
        self.failures = {}  # by (symbol, endpoint), where None matches any
        self.requests = []

    def add_chart(self, symbol, closes, **options):
        """Serve a Series of closes by date. `options` are those of `build_chart`."""
        self.bodies[f"chart_{symbol}"] = build_chart(symbol, closes, **options)

    def add_charts(self, prices, **options):
        """Serve each column of a DataFrame, without its missing values."""
        for symbol, closes in prices.items():
            self.add_chart(symbol, closes.dropna(), **options)

    def add_balance_sheets(self, symbol, values_by_date, *, freq="quarterly", currency="USD"):
        """Serve {ISO date: {"TotalDebt": value, ...}}. `freq` is "quarterly" or "annual"."""
        body = build_timeseries(symbol, freq, values_by_date, currency)
        self.bodies[f"timeseries_{symbol}_{freq}"] = body

    def add_quote(self, symbol, **fields):
        """Serve keys of `Ticker.info`, such as financialCurrency, as the quote and the summary."""
        for endpoint, result in (("quote", fields), ("summary", {"financialData": fields})):
            body = {"result": [{"symbol": symbol, **result}], "error": None}
            self.bodies[f"{endpoint}_{symbol}"] = {_ROOT_KEY_BY_ENDPOINT[endpoint]: body}

    def add_recordings(self, *symbols):
        """Serve the real replies for `symbols`, or for all. Skip the test if they are absent."""
        for path in require_public_data("recorded_yahoo").glob("*.json"):
            if not symbols or path.stem.split("_")[1] in symbols:
                self.bodies[path.stem] = json.loads(path.read_bytes())

    def add_failure(self, symbol, failure, endpoint=None):
        """Fail with "404", "429", "500", "html", "empty", "connection" or "timeout".

        None matches every symbol or endpoint. `failures.clear()` restores the service.
        """
        self.failures[symbol, endpoint] = failure

    def list_requested_symbols(self, endpoint="chart"):
        """Return the distinct symbols that were requested from `endpoint`, in order."""
        return list(
            {request.symbol: 0 for request in self.requests if request.endpoint == endpoint}
        )

    @contextmanager
    def install(self):
        """Answer yfinance's requests, starting with no cookie and no cached time zone."""
        import curl_cffi
        import yfinance

        def send_request(session, method, url, params=None, timeout=None, **options):
            response = curl_cffi.requests.Response()
            response.status_code, body = self._route_request(url, params or {}, timeout)
            response.url, response.ok = url, response.status_code < 400
            response.content = (body if isinstance(body, str) else json.dumps(body)).encode()
            return response

        yfinance.data.YfData.cache_get.cache_clear()
        with (
            mock.patch.object(curl_cffi.requests.Session, "request", send_request),
            mock.patch.dict(yfinance.data.SingletonMeta._instances, clear=True),
            mock.patch.object(yfinance.base, "_tz_info_fetch_ctr", 0),
            mock.patch.object(yfinance.cache._TzCacheManager, "_tz_cache", None),
            mock.patch.object(yfinance.cache._CookieCacheManager, "_Cookie_cache", None),
        ):
            yfinance.set_tz_cache_location(os.environ["CAPM_CACHE_DIR"] + "-yfinance")
            yield self

    def run_capm_process(self, *arguments):
        """Run the `capm` command in a new process on these replies. Return a `CommandResult`."""
        from tests.support.programs import TIMEOUT_SECONDS, CommandResult

        path = Path(os.environ["CAPM_CACHE_DIR"] + "-replay.pickle")
        path.write_bytes(pickle.dumps(self))
        process = subprocess.run(
            [sys.executable, "-c", _CHILD_CODE, ROOT, path, *map(str, arguments)],
            env=os.environ | {"COLUMNS": "160", "PYTHONIOENCODING": "utf-8"},
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
        self.requests = pickle.loads(path.read_bytes()).requests
        return CommandResult(process.returncode, process.stdout, process.stderr)

    def _route_request(self, url, params, timeout):
        """Return the status code and the body."""
        path = urlsplit(url).path
        endpoint = next((name for part, name in ENDPOINT_BY_PATH.items() if part in path), None)
        if endpoint is None:
            return (200, "test-crumb") if path.endswith("/getcrumb") else (404, "")
        symbol = params.get("symbols") or unquote(path.rpartition("/")[2])
        self.requests.append(YahooRequest(endpoint, symbol, url, timeout))

        keys = [(symbol, endpoint), (symbol, None), (None, endpoint), (None, None)]
        failure = next((self.failures[key] for key in keys if key in self.failures), None)
        if failure is not None:
            return _simulate_failure(failure, endpoint)
        if endpoint == "timeseries":
            type_list = params.get("type") or url.partition("type=")[2].partition("&")[0]
            return 200, self._select_statements(symbol, type_list.split(","))
        if body := self.bodies.get(f"{endpoint}_{symbol}"):
            return 200, body
        if endpoint == "quote":
            return 200, {"quoteResponse": {"result": [], "error": None}}
        return _simulate_failure("404", endpoint)

    def _select_statements(self, symbol, type_names):
        result_by_type = {
            result["meta"]["type"][0]: result
            for freq in ("quarterly", "annual")
            if (body := self.bodies.get(f"timeseries_{symbol}_{freq}"))
            for result in body["timeseries"]["result"]
        }
        # Yahoo returns only "meta" for a type without data.
        results = [
            result_by_type.get(name, {"meta": {"symbol": [symbol], "type": [name]}})
            for name in type_names
        ]
        return {"timeseries": {"result": results, "error": None}}


def _simulate_failure(failure, endpoint):
    from curl_cffi.requests import exceptions

    if failure == "connection":
        raise exceptions.ConnectionError("Could not connect to server")
    if failure == "timeout":
        raise exceptions.Timeout("Operation timed out")
    if failure == "404":
        return 404, {_ROOT_KEY_BY_ENDPOINT.get(endpoint, endpoint): _NOT_FOUND}
    return _REPLY_BY_FAILURE[failure]


def run_replayed_command():
    """Run `capm` in the child of `run_capm_process`, and store the log of its requests."""
    from pandas_capm.cli import main

    path = Path(sys.argv.pop(1))
    sys.argv[0] = "capm"
    with pickle.loads(path.read_bytes()).install() as replay:
        try:
            main()
        finally:
            path.write_bytes(pickle.dumps(replay))
