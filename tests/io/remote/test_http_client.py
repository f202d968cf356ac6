"""Failures of FRED, French's library and the ECB, on a loopback server."""

import socket

import pytest

import pandas_capm as capm
from pandas_capm.io.remote import http_client, public_files
from tests.support.diagnostics import expect_error
from tests.support.http_server import HttpReply, build_zip_archive

TABLE = b"observation_date,DGS10\n2024-06-26,4.32\n2024-06-27,4.29\n2024-06-28,4.36\n"
PAGE = b"<!DOCTYPE html>\n<html>\n2024,1 error</html>"
ARCHIVE = build_zip_archive("data.csv", TABLE)


@pytest.mark.parametrize(
    ("reply", "cause", "request_count"),
    [
        (HttpReply(PAGE, 404), "unknown", 1),
        (HttpReply(PAGE, 429), "rate limit", 1),
        (HttpReply(PAGE, 403), "HTTP 403", 1),
        (HttpReply(PAGE, 503), "HTTP 503", 3),
        (HttpReply(PAGE), "error page", 1),
        (HttpReply(b""), "no data", 1),
        (HttpReply(b"\0\xff\xfe" * 9), "not valid", 1),
        (HttpReply(b"observation_date,DGS10\n2024-06-26,\n2024-06-27,.\n"), "no data", 1),
        (HttpReply(TABLE.replace(b"DGS10", b"DGS30")), "not a table of that series", 1),
        (HttpReply(TABLE[:-2], content_length=len(TABLE)), "connection", 1),
        (HttpReply(status_code=302, location="/graph/fredgraph.csv?id=DGS10"), "redirects", 31),
    ],
)
def test_failure_is_an_error_and_is_not_cached(reply, cause, request_count, http_server):
    http_server.add_replies("fred", "DGS10", reply)
    with expect_error(contains=["DGS10 ", "FRED", cause]):
        capm.read_rates("fred:DGS10")
    assert len(http_server.requested_paths) == request_count
    http_server.add_replies("fred", "DGS10", HttpReply(TABLE))
    assert capm.read_rates("fred:DGS10").iloc[-1] == pytest.approx(0.0436)


@pytest.mark.parametrize(
    "body",
    [PAGE, b"", ARCHIVE[:-30], ARCHIVE[:45] + ARCHIVE[46:], build_zip_archive("a.csv", PAGE)],
)
@pytest.mark.parametrize(
    ("address", "name"), [("french:Factors", "Factors"), ("ecb:", "eurofxref-hist")]
)
def test_invalid_archive_is_not_cached(address, name, body, http_server, cache_directory):
    http_server.add_replies(address.partition(":")[0], name, HttpReply(body))
    with expect_error(contains=[f"the reply for {name} from"]):
        capm.read_returns(address)
    assert not cache_directory.exists()


def test_server_error_is_retried(http_server):
    http_server.add_replies("fred", "DGS10", HttpReply(PAGE, 502), HttpReply(TABLE))
    assert len(capm.read_rates("fred:DGS10")) == 3


def test_series_that_arrived_stay_cached(http_server):
    http_server.add_replies("fred", "DGS10", HttpReply(TABLE))
    with expect_error(contains=["XXX is unknown"]):
        capm.read_rates("fred:XXX,DGS10")
    capm.read_rates("fred:DGS10")
    assert len(http_server.requested_paths) == 2


@pytest.mark.parametrize(
    ("setting", "value", "reply", "cause"),
    [
        ("TIMEOUT_SECONDS", 0.2, HttpReply(TABLE, content_length=999, stalls=True), "timed out"),
        ("MAX_DURATION_SECONDS", 0.01, HttpReply(TABLE, byte_delay_seconds=0.002), "took over"),
        ("MAX_REPLY_BYTES", 5000, HttpReply(TABLE * 100), "over 5,000 bytes"),
    ],
)
def test_limit_ends_the_download(setting, value, reply, cause, http_server, monkeypatch):
    monkeypatch.setattr(http_client, setting, value)
    http_server.add_replies("fred", "DGS10", reply)
    with expect_error(contains=["DGS10 ", cause]):
        capm.read_rates("fred:DGS10")


@pytest.mark.parametrize("is_listening", [False, True])
def test_server_that_never_replies(is_listening, http_server, monkeypatch):
    monkeypatch.setattr(http_client, "TIMEOUT_SECONDS", 0.05)
    with socket.socket() as server_socket:
        server_socket.bind(("127.0.0.1", 0))
        if is_listening:
            server_socket.listen()
        url_template = f"http://127.0.0.1:{server_socket.getsockname()[1]}/{{}}"
        monkeypatch.setitem(public_files.URL_TEMPLATES, "fred", url_template)
        with expect_error(contains=["DGS10 was not downloaded", "connection to FRED failed"]):
            capm.read_rates("fred:DGS10")


def test_user_agent_is_the_clients_default(http_server):
    http_server.add_replies("fred", "DGS10", HttpReply(TABLE))
    capm.read_rates("fred:DGS10")
    assert http_server.request_headers[0]["User-Agent"].startswith("python-requests/")
