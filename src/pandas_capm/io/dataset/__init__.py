"""Resolve file addresses and series names to the data and arguments of an estimation call.

This package decides which series are the assets, the market, rf and the factors, and their units.
"""

from pandas_capm.io.dataset.estimation import Dataset, load_dataset
from pandas_capm.io.dataset.files import list_existing_paths
from pandas_capm.io.dataset.inspection import (
    ColumnSummary,
    FileContents,
    TableSummary,
    inspect_file,
)
from pandas_capm.io.dataset.study import StudyDataset, StudyFiles, load_study_dataset
from pandas_capm.io.options import ReadOptions
from pandas_capm.io.skipped_items import SkippedItem

__all__ = [
    "ColumnSummary",
    "Dataset",
    "FileContents",
    "ReadOptions",
    "SkippedItem",
    "StudyDataset",
    "StudyFiles",
    "TableSummary",
    "inspect_file",
    "list_existing_paths",
    "load_dataset",
    "load_study_dataset",
]
