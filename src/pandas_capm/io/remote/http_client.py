"""Download one URL, with timeouts, bounded retries and a size limit."""

from __future__ import annotations

import time
from http import HTTPStatus

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from pandas_capm.io.remote import failures

TIMEOUT_SECONDS = (10, 30)  # to connect, and to wait for each part of the reply
MAX_DURATION_SECONDS = 300
MAX_REPLY_BYTES = 1 << 27
RETRY_POLICY = Retry(
    total=2,
    backoff_factor=0.5,
    status_forcelist=(500, 502, 503, 504),
    raise_on_status=False,
    respect_retry_after_header=False,  # A server could request a delay of hours.
)
_CHUNK_BYTES = 1 << 10  # MAX_DURATION_SECONDS is checked only after each full chunk.


def download_url(url: str, vendor_name: str, symbol: str) -> bytes:
    """Return the body of a successful reply. The other arguments are for error messages."""
    try:
        with requests.Session() as session:
            for scheme in ("https://", "http://"):
                session.mount(scheme, HTTPAdapter(max_retries=RETRY_POLICY))
            # FRED is reported to stall on a custom or a browser's User-Agent, so none is set.
            with session.get(url, timeout=TIMEOUT_SECONDS, stream=True) as response:
                _check_status(response.status_code, vendor_name, symbol)
                return _read_body(response, vendor_name, symbol)
    except OSError as error:  # requests' own errors, and one for a missing CA bundle
        raise failures.build_connection_error(vendor_name, symbol, error) from None


def _check_status(status_code: int, vendor_name: str, symbol: str) -> None:
    if status_code == HTTPStatus.NOT_FOUND:
        raise failures.build_unknown_symbol_error(vendor_name, symbol)
    if status_code == HTTPStatus.TOO_MANY_REQUESTS:
        raise failures.build_rate_limit_error(vendor_name, symbol)
    if status_code != HTTPStatus.OK:
        raise failures.build_invalid_reply_error(vendor_name, symbol, f"HTTP {status_code}")


def _read_body(response: requests.Response, vendor_name: str, symbol: str) -> bytes:
    deadline = time.monotonic() + MAX_DURATION_SECONDS
    body = bytearray()
    for chunk in response.iter_content(_CHUNK_BYTES):
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            detail = f"over {MAX_REPLY_BYTES:,} bytes"
            raise failures.build_invalid_reply_error(vendor_name, symbol, detail)
        if time.monotonic() > deadline:
            cause = TimeoutError(f"the reply took over {MAX_DURATION_SECONDS} seconds")
            raise failures.build_connection_error(vendor_name, symbol, cause)
    return bytes(body)
