"""Download the files that FRED, Kenneth French and the European Central Bank publish."""

from __future__ import annotations

import io
import re
from urllib.parse import quote

from pandas_capm.errors import CapmError
from pandas_capm.io.formats.decoding import convert_to_utf8
from pandas_capm.io.formats.file_content import ZIP_SIGNATURE, read_content
from pandas_capm.io.provenance import VENDOR_NAMES
from pandas_capm.io.remote import failures

ECB_FILE_NAME = "eurofxref-hist"
URL_TEMPLATES = {
    "fred": "https://fred.stlouisfed.org/graph/fredgraph.csv?id={}",
    "french": "https://mba.tuck.dartmouth.edu/pages/faculty/ken.french/ftp/{}_CSV.zip",
    "ecb": "https://www.ecb.europa.eu/stats/eurofxref/{}.zip",
}
# A line that starts with a date, such as 2024-06-28 or 202406, and has a number after it.
_DATA_LINE_PATTERN = re.compile(r"^ *\d{4}[-\d]* *,.*\d", re.MULTILINE)


def download_public_file(prefix: str, symbol: str) -> str:
    """Return the text of the vendor's CSV file, which has at least one observation."""
    from pandas_capm.io.remote.http_client import download_url  # A cached reply needs no client.

    vendor_name = VENDOR_NAMES[prefix]
    body = download_url(URL_TEMPLATES[prefix].format(quote(symbol, safe="")), vendor_name, symbol)
    if not body.strip():
        raise failures.build_empty_reply_error(vendor_name, symbol)
    if prefix != "fred" and not body.startswith(ZIP_SIGNATURE):
        raise failures.build_invalid_reply_error(vendor_name, symbol, "it is not a zip archive")
    try:
        data, _ = convert_to_utf8(read_content(io.BytesIO(body)).data, None)
    except CapmError as error:
        detail = error.problem.rstrip(".")
        raise failures.build_invalid_reply_error(vendor_name, symbol, detail) from None

    text = data.decode("utf-8-sig")
    header = text.lstrip().partition("\n")[0].strip().upper()
    if prefix == "fred" and header not in (f"OBSERVATION_DATE,{symbol}", f"DATE,{symbol}"):
        detail = "it is not a table of that series"
        raise failures.build_invalid_reply_error(vendor_name, symbol, detail)
    if text.lstrip().startswith("<"):
        raise failures.build_invalid_reply_error(vendor_name, symbol, "it is a web page")
    if not _DATA_LINE_PATTERN.search(text):
        raise failures.build_empty_reply_error(vendor_name, symbol)
    return text
