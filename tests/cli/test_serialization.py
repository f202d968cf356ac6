"""Tests of the CSV and JSON output."""

import json

import numpy as np
import pandas as pd

from pandas_capm.cli.arguments import OutputFormat
from pandas_capm.cli.serialization import write_table

TABLE = pd.DataFrame(
    {"beta": [-1.5, np.inf], "start": pd.to_datetime(["2020-01-02", None]), "@note": ["=1", None]},
    index=["A", "-B"],
)


def test_json_has_null_for_missing_and_infinite_values(capsys):
    write_table(TABLE, OutputFormat.JSON)
    assert json.loads(capsys.readouterr().out) == [
        {"asset": "A", "beta": -1.5, "start": "2020-01-02", "@note": "=1"},
        {"asset": "-B", "beta": None, "start": None, "@note": None},
    ]


def test_csv_escapes_formula_text_but_not_negative_numbers(capsys):
    write_table(TABLE, OutputFormat.CSV)
    assert capsys.readouterr().out.splitlines() == [
        "asset,beta,start,'@note",
        "A,-1.5,2020-01-02,'=1",
        "'-B,inf,,",
    ]
