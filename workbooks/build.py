"""Rebuild the workbooks in this directory. Run: python -m workbooks.build"""

from functools import partial
from pathlib import Path

from pandas_capm.excel.lambdas.workbook import write_workbook
from workbooks.self_check import write_self_check
from workbooks.study import write_study
from workbooks.tour import write_tour

# Each builder takes the path of the file to write, and replaces an existing file.
BUILDERS = {
    "capm.xlsx": partial(write_workbook, force=True),  # as `capm excel --no-python` writes it
    "tour.xlsx": write_tour,
    "self_check.xlsx": write_self_check,
    "study.xlsx": write_study,
}


def main():
    for file_name, write_file in BUILDERS.items():
        write_file(Path(__file__).with_name(file_name))


if __name__ == "__main__":
    main()
