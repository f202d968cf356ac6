"""Call yfinance so that every failure is an error, and never an empty table."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from pandas_capm.errors import CapmError
from pandas_capm.io.provenance import VENDOR_NAMES
from pandas_capm.io.remote import failures

VENDOR_NAME = VENDOR_NAMES["yahoo"]
# Their messages would repeat or obscure the error. yfinance parses consent pages with bs4.
_CLIENT_LOGGERS = ("yfinance", "bs4")
# yfinance's settings are global, so only one thread may change them at a time.
_SETTINGS_LOCK = threading.RLock()


@contextmanager
def open_ticker(symbol: str) -> Iterator[Any]:
    """Yield a `yfinance.Ticker`, and convert any failure in the context to a CapmError."""
    yfinance = _import_yfinance()
    with _SETTINGS_LOCK, _raise_client_errors(yfinance):
        # yfinance keeps replies in memory, including error pages, until the process ends.
        yfinance.data.YfData.cache_get.cache_clear()
        try:
            yield yfinance.Ticker(symbol)
        except (CapmError, MemoryError):
            raise
        except Exception as error:  # yfinance raises arbitrary types for an unexpected reply.
            raise _convert_error(yfinance, symbol, error) from None


def _import_yfinance() -> ModuleType:
    try:
        import yfinance
    except ImportError:
        raise CapmError(
            "Yahoo Finance requires the package yfinance, which is not installed.",
            'Install the extra "download", as in: pip install ".[download]".',
        ) from None
    module: ModuleType = yfinance
    return module


@contextmanager
def _raise_client_errors(yfinance: ModuleType) -> Iterator[None]:
    """Make yfinance raise its errors instead of logging them, and then restore its settings."""
    settings = yfinance.config.debug
    hid_exceptions = settings.hide_exceptions
    level_by_logger = {logger: logger.level for logger in map(logging.getLogger, _CLIENT_LOGGERS)}
    settings.hide_exceptions = False
    for logger in level_by_logger:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        settings.hide_exceptions = hid_exceptions
        for logger, level in level_by_logger.items():
            logger.setLevel(level)


def _convert_error(yfinance: ModuleType, symbol: str, error: Exception) -> CapmError:
    exceptions = yfinance.exceptions
    if isinstance(error, exceptions.YFRateLimitError):
        return failures.build_rate_limit_error(VENDOR_NAME, symbol)
    if isinstance(error, exceptions.YFTzMissingError):
        return failures.build_unknown_symbol_error(VENDOR_NAME, symbol)
    if isinstance(error, exceptions.YFPricesMissingError):
        return failures.build_empty_reply_error(VENDOR_NAME, symbol)
    status_code = getattr(getattr(error, "response", None), "status_code", None)
    if status_code:
        return failures.build_invalid_reply_error(VENDOR_NAME, symbol, f"HTTP {status_code}")
    # The errors of the HTTP clients are OSErrors, and so is their error for invalid JSON.
    if isinstance(error, OSError) and not isinstance(error, ValueError):
        return failures.build_connection_error(VENDOR_NAME, symbol, error)
    return failures.build_invalid_reply_error(VENDOR_NAME, symbol, type(error).__name__)
