"""The errors of a download, each of which names the symbol and the cause."""

from __future__ import annotations

from pandas_capm.errors import CapmError

_MAX_DETAIL_LENGTH = 160


class SymbolError(CapmError):
    """A failure that concerns one symbol, so that the others can still be downloaded."""


def build_unknown_symbol_error(vendor_name: str, symbol: str) -> SymbolError:
    """Return the error for a symbol that the vendor does not have."""
    return SymbolError(
        f"{symbol} is unknown to {vendor_name}.",
        "Check its spelling on the vendor's site. A delisted symbol is often removed.",
    )


def build_empty_reply_error(vendor_name: str, symbol: str) -> SymbolError:
    """Return the error for a valid reply that has no observations."""
    return SymbolError(
        f"the reply for {symbol} from {vendor_name} has no data.",
        "Check the symbol on the vendor's site, or try again later.",
    )


def build_rate_limit_error(vendor_name: str, symbol: str) -> CapmError:
    """Return the error for HTTP status 429."""
    return CapmError(
        f"the request for {symbol} exceeded the rate limit of {vendor_name} (HTTP 429).",
        "Wait a few minutes and try again. The symbols that have arrived are cached.",
    )


def build_connection_error(vendor_name: str, symbol: str, cause: BaseException) -> CapmError:
    """Return the error for a request that had no complete reply."""
    return CapmError(
        f"{symbol} was not downloaded, because the connection to {vendor_name} failed "
        f"({_describe_cause(cause)}).",
        "Check the network and any proxy in HTTPS_PROXY, or use a file.",
    )


def build_invalid_reply_error(vendor_name: str, symbol: str, detail: str) -> CapmError:
    """Return the error for an error page, or any other reply that is not the expected data."""
    return CapmError(
        f"the reply for {symbol} from {vendor_name} is an error page or is not valid ({detail}).",
        "Check the symbol, or try again later.",
    )


def _describe_cause(error: BaseException) -> str:
    """Return the message of the innermost exception, which omits the libraries' own wrappers."""
    while (cause := error.__cause__ or error.__context__) is not None:
        error = cause
    return " ".join(str(error).split())[:_MAX_DETAIL_LENGTH] or type(error).__name__
