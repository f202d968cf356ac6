"""Block every connection and name lookup that could leave this machine.

Child processes import this module at startup, so it imports almost nothing.
"""

import os
import sys
from importlib.machinery import PathFinder

_ADDRESS_EVENTS = frozenset({"socket.connect", "socket.sendto", "socket.sendmsg"})
_LOOKUP_EVENTS = frozenset({"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"})


class NetworkAccessError(BaseException):
    """Not an Exception, so that no client can catch it and report an ordinary failure."""


def install_network_guard():
    """Guard this process. The guard cannot be removed."""
    # A proxy on a loopback address would forward requests to other hosts.
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ["NO_PROXY"] = "*"  # This also disables the proxy in Windows' registry.
    sys.addaudithook(_check_socket_event)
    sys.meta_path.insert(0, _ClientImportHook())


def _check_socket_event(event, arguments):
    if event in _LOOKUP_EVENTS:
        _check_host(arguments[0])
    elif event in _ADDRESS_EVENTS and isinstance(arguments[1], tuple):  # not a Unix socket
        _check_host(arguments[1][0])


def _check_host(host):
    host = host.decode() if isinstance(host, bytes) else host
    if host not in (None, "localhost", "127.0.0.1", "::1"):
        raise NetworkAccessError(f"host={host!r} is not a loopback address")


def _reject_transfer(*args, **kwargs):
    raise NetworkAccessError("libcurl was called outside the fixture `yahoo`")


def _block_libcurl(curl_cffi):
    """libcurl opens its own sockets, which raise no audit events."""
    curl_cffi.Curl.perform = curl_cffi.AsyncCurl.add_handle = _reject_transfer


def _relocate_yfinance_cache(yfinance):
    yfinance.set_tz_cache_location(os.environ["CAPM_CACHE_DIR"] + "-yfinance")


class _ClientImportHook:
    """Patch each client when it is first imported, because importing it in advance is slow."""

    def find_spec(self, name, path=None, target=None):
        patch = {"curl_cffi": _block_libcurl, "yfinance": _relocate_yfinance_cache}.get(name)
        spec = PathFinder.find_spec(name, path) if patch else None
        if spec is None:
            return None
        execute_module = spec.loader.exec_module

        def execute_and_patch(module):
            execute_module(module)
            patch(module)

        spec.loader.exec_module = execute_and_patch
        return spec
