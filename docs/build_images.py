"""Rebuild the manual's pictures in docs/images from the bundled simulated files.

Run: python docs/build_images.py

It requires matplotlib, LibreOffice and pdftoppm. On Debian, install the packages libreoffice-calc,
poppler-utils and fonts-crosextra-carlito.
"""

import io
import re
import shlex
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

import pandas_capm as capm
from pandas_capm.excel.lambdas.workbook import write_workbook

IMAGE_DIRECTORY = Path(__file__).resolve().parent / "images"
EXAMPLE_DIRECTORY = capm.example_file("INDEX.csv").parent

PLOT_DPI = 160
PAGE_DPI = 300
IMAGE_WIDTH = 1200  # pixels
BORDER_WIDTH = 24  # pixels at PAGE_DPI
COLOR_COUNT = 128

# The arguments of the command that writes each report.
REPORT_COMMANDS = {
    "beta.xlsx": "report TECH.csv BANK.csv POWER.csv --market INDEX.csv --rf RATES.csv"
    ' --preset "5Y M"',
    "wacc.xlsx": "study peers.csv peer_prices.csv --market INDEX.csv --fx FX.csv --currency USD"
    " --rf 4% --premium 5.5% --credit-spread 2%",
}


class SheetView(NamedTuple):
    """The part of a workbook that a picture shows."""

    file_name: str
    sheet_name: str
    cell_range: str
    has_headings: bool  # of the rows and columns


SHEET_VIEWS = {
    "report": SheetView("beta.xlsx", "Summary", "$A$1:$N$44", False),
    "study": SheetView("wacc.xlsx", "WACC", "$A$1:$L$63", False),
    "workbook-beta": SheetView("capm.xlsx", "Beta from prices", "$A$1:$I$31", True),
    "workbook-peers": SheetView("capm.xlsx", "Peers", "$A$1:$I$20", True),
    "workbook-wacc": SheetView("capm.xlsx", "WACC", "$A$1:$L$44", True),
}


def draw_plots():
    """Return the matplotlib Axes of each plot, by picture name."""

    def read_example_prices(*file_names):
        return capm.read_prices(*(EXAMPLE_DIRECTORY / name for name in file_names))

    prices = read_example_prices("TECH.csv", "BANK.csv", "POWER.csv", "INDEX.csv")
    peer_returns = read_example_prices("peer_prices.csv", "INDEX.csv").capm.returns("M")
    event_table = EXAMPLE_DIRECTORY / "events.csv"
    fit = prices[["TECH", "INDEX"]].capm.fit("INDEX", units="prices", preset="5Y M")
    events = prices.capm.events(event_table, "INDEX", units="prices", window=(-5, 5))
    return {
        "scatter": fit.plot(),
        "rolling-beta": prices.capm.returns().capm.rolling(252).plot("INDEX"),
        "security-market-line": peer_returns.capm.fit("INDEX", rf_annual=0.04).plot("sml"),
        "events": events.plot(),
    }


def render_plot(ax):
    buffer = io.BytesIO()
    ax.figure.savefig(buffer, format="png", dpi=PLOT_DPI)
    return Image.open(buffer).convert("RGB")


def write_report(arguments, output_path):
    command = [sys.executable, "-m", "pandas_capm", *shlex.split(arguments), "-o", output_path]
    subprocess.run(command, cwd=EXAMPLE_DIRECTORY, check=True, stdout=subprocess.DEVNULL)


def build_view_replacements(view, sheet_index):
    """Return the XML patterns and replacements after which a workbook prints only `view`."""
    print_area = (
        f'<definedName name="_xlnm.Print_Area" localSheetId="{sheet_index}">'
        f"'{view.sheet_name}'!{view.cell_range}</definedName>"
    )
    other_sheet = rf'<sheet name="(?!{view.sheet_name}")[^"]+" sheetId="\d+"(?! state)'
    print_options = f'<printOptions headings="{view.has_headings:d}"/>'
    return {
        # LibreOffice has no LAMBDA, so it must show the stored values.
        r"<f[ >].*?</f>": "",
        r'<definedName name="(Z?CAPM_|_xlnm).*?</definedName>': "",
        r"</sheets>(?!<definedNames>)": r"\g<0><definedNames></definedNames>",
        r"<definedNames>": rf"\g<0>{print_area}",
        other_sheet: r'\g<0> state="hidden"',
        r"<workbookView ": rf'\g<0>activeTab="{sheet_index}" ',
        r"(<printOptions[^>]*/>)?<pageMargins": f"{print_options}<pageMargins",
        r"<pageSetup [^>]*/>": '<pageSetup orientation="portrait"/>',
        r"<(rowBreaks|headerFooter)\b.*?</\1>": "",
    }


def write_view(view, directory):
    """Write a copy of a workbook in `directory` that prints only `view`, and return its path."""
    output_path = directory / "view.xlsx"
    with (
        zipfile.ZipFile(directory / view.file_name) as source,
        zipfile.ZipFile(output_path, "w") as output,
    ):
        sheet_names = re.findall(r'<sheet name="(.+?)"', source.read("xl/workbook.xml").decode())
        replacements = build_view_replacements(view, sheet_names.index(view.sheet_name))
        for part_name in source.namelist():
            xml = source.read(part_name).decode()
            if re.fullmatch(r"xl/(workbook|worksheets/sheet\d+)\.xml", part_name):
                for pattern, replacement in replacements.items():
                    xml = re.sub(pattern, replacement, xml, flags=re.DOTALL)
            output.writestr(part_name, xml)
    return output_path


def render_first_page(workbook_path):
    """Return the first printed page of a workbook, cropped to its content."""
    directory = workbook_path.parent
    profile_option = f"-env:UserInstallation={(directory / 'profile').as_uri()}"
    commands = [
        ["soffice", profile_option, "--headless", "--convert-to", "pdf", workbook_path],
        ["pdftoppm", "-r", str(PAGE_DPI), "-singlefile", workbook_path.with_suffix(".pdf"), "page"],
    ]
    for command in commands:
        subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)
    with Image.open(directory / "page.ppm") as page:
        content = page.crop(ImageOps.invert(page).getbbox())
    return ImageOps.expand(content, BORDER_WIDTH, "white")


def save_image(image, name):
    """Save `image` at IMAGE_WIDTH, with a palette that keeps the file small."""
    size = IMAGE_WIDTH, image.height * IMAGE_WIDTH // image.width
    resized = image.resize(size, Image.Resampling.HAMMING)
    quantized = resized.quantize(COLOR_COUNT, Image.Quantize.MAXCOVERAGE, kmeans=1)
    quantized.save(IMAGE_DIRECTORY / f"{name}.png", optimize=True)


def main():
    IMAGE_DIRECTORY.mkdir(exist_ok=True)
    for name, ax in draw_plots().items():
        save_image(render_plot(ax), name)
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        write_workbook(directory / "capm.xlsx", force=True)
        for file_name, arguments in REPORT_COMMANDS.items():
            write_report(arguments, directory / file_name)
        for name, view in SHEET_VIEWS.items():
            save_image(render_first_page(write_view(view, directory)), name)


if __name__ == "__main__":
    main()
