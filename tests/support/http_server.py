"""A loopback server for FRED, French's library and the ECB, from the fixture `http_server`."""

import io
import threading
import zipfile
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from unittest import mock
from urllib.parse import urlsplit


class HttpReply(NamedTuple):
    """One reply of the server."""

    body: bytes = b""
    status_code: int = 200
    content_length: int | None = None  # A value above the body's length truncates the reply.
    stalls: bool = False  # whether to keep the connection open after the body, without data
    byte_delay_seconds: float = 0.0
    location: str = ""


class PublicFileServer(ThreadingHTTPServer):
    """Replies by vendor and symbol. Any other request gets HTTP 404."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.replies_by_path = {}
        self.requested_paths = []
        self.request_headers = []
        self.is_stopping = threading.Event()

    def add_replies(self, prefix, symbol, *replies):
        """Serve each `HttpReply` in turn, and then repeat the last."""
        self.replies_by_path[_get_url_templates()[prefix].format(symbol)[len(self.origin) :]] = [
            *replies
        ]

    def add_fred_series(self, symbol, values):
        """Serve a Series by date, with a blank for NaN as FRED has."""
        text = values.rename(symbol).to_csv(index_label="observation_date", lineterminator="\n")
        self.add_replies("fred", symbol, HttpReply(text.encode()))

    def add_french_file(self, name, content):
        """Serve the bytes of a CSV file in a zip archive."""
        self.add_replies("french", name, HttpReply(build_zip_archive(f"{name}.CSV", content)))

    def add_ecb_rates(self, rates):
        """Serve a DataFrame of units per euro in the ECB's layout, or the bytes of its CSV file."""
        if not isinstance(rates, bytes):
            table = rates.sort_index(ascending=False)
            rates = table.to_csv(index_label="Date", na_rep="N/A", lineterminator=",\n").encode()
        archive = build_zip_archive("eurofxref-hist.csv", rates)
        self.add_replies("ecb", "eurofxref-hist", HttpReply(archive))


class _RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(self.path)
        self.server.request_headers.append(self.headers)
        replies = self.server.replies_by_path.get(self.path, [HttpReply(b"Not Found", 404)])
        with suppress(ConnectionError):  # The client may have timed out.
            self._send_reply(replies.pop(0) if len(replies) > 1 else replies[0])

    def _send_reply(self, reply):
        self.send_response(reply.status_code)
        self.send_header("Content-Length", str(reply.content_length or len(reply.body)))
        if reply.location:
            self.send_header("Location", reply.location)
        self.end_headers()
        if reply.byte_delay_seconds:
            for byte in reply.body:
                if self.server.is_stopping.wait(reply.byte_delay_seconds):
                    return
                self.wfile.write(bytes([byte]))
        else:
            self.wfile.write(reply.body)
        if reply.stalls:
            self.server.is_stopping.wait()

    def log_message(self, *arguments):
        """Print nothing."""


def build_zip_archive(member_name, content):
    """Return the bytes of an archive of one file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member_name, content)
    return buffer.getvalue()


def _get_url_templates():
    from pandas_capm.io.remote.public_files import URL_TEMPLATES

    return URL_TEMPLATES


@contextmanager
def serve_public_files():
    """Yield a running server, to which the vendors' URLs point with their paths unchanged."""
    from pandas_capm.io.remote import http_client

    with PublicFileServer() as server:
        templates = {
            prefix: template.replace(f"https://{urlsplit(template).netloc}", server.origin)
            for prefix, template in _get_url_templates().items()
        }
        retry_policy = http_client.RETRY_POLICY.new(backoff_factor=0)
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        try:
            with (
                mock.patch.dict(_get_url_templates(), templates),
                mock.patch.object(http_client, "RETRY_POLICY", retry_policy),
            ):
                yield server
        finally:
            server.is_stopping.set()
            server.shutdown()
