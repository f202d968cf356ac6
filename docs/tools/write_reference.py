"""Write the generated pages of docs/reference. Run: python -m docs.tools.write_reference"""

from pathlib import Path

from docs.tools.command_page import build_command_page
from docs.tools.python_page import build_python_page
from docs.tools.worksheet_page import build_worksheet_page

REFERENCE_DIRECTORY = Path(__file__).parents[1] / "reference"
BUILDER_BY_FILE_NAME = {
    "python.md": build_python_page,
    "command.md": build_command_page,
    "worksheet-functions.md": build_worksheet_page,
}

if __name__ == "__main__":
    for file_name, build_page in BUILDER_BY_FILE_NAME.items():
        (REFERENCE_DIRECTORY / file_name).write_text(build_page(), encoding="utf-8", newline="\n")
