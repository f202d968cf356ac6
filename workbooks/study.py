"""Build study.xlsx, the example of a cost of capital study."""

import re
import zipfile

from pandas_capm.cli.app import app
from pandas_capm.excel.lambdas.writer import CREATION_DATE

PROPERTIES_MEMBER = "docProps/core.xml"
TIMESTAMP_PATTERN = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")


def write_study(path):
    """Write the output of `capm study --example --compare-to 2023-12-31` to `path`."""
    flags = ["--example", "--compare-to", "2023-12-31", "--force", "-o", str(path)]
    app(["study", *flags], standalone_mode=False)
    replace_timestamps(path)


def replace_timestamps(path):
    """Set a workbook's creation and modification times to a constant, so builds are identical."""
    timestamp = f"{CREATION_DATE:%Y-%m-%dT%H:%M:%SZ}".encode()
    with zipfile.ZipFile(path) as archive:
        members = [(info, archive.read(info)) for info in archive.infolist()]
    with zipfile.ZipFile(path, "w") as archive:
        for info, content in members:
            is_properties = info.filename == PROPERTIES_MEMBER
            archive.writestr(
                info, TIMESTAMP_PATTERN.sub(timestamp, content) if is_properties else content
            )
