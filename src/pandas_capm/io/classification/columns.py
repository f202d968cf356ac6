"""Classify the columns of tables by applying a sequence of rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from pandas_capm.io.classification import derived_rules, heading_rules, relation_rules, value_rules
from pandas_capm.io.classification.asset_names import assign_names
from pandas_capm.io.classification.column_info import (
    ClassifiedTable,
    ColumnInfo,
    Columns,
    apply_updates,
)
from pandas_capm.io.classification.fields import assign_fields
from pandas_capm.io.classification.table_rules import skip_auxiliary_tables
from pandas_capm.io.detection.table import DetectedTable

# A rule takes a table and its columns, and yields a new info for each column that it changes.
Rule = Callable[[DetectedTable, Columns], Iterable[ColumnInfo]]

# Each rule sees the results of those before it.
RULES: tuple[Rule, ...] = (
    heading_rules.skip_non_series,
    value_rules.assign_kinds,
    derived_rules.skip_derived_columns,
    heading_rules.skip_non_preferred_fields,
    relation_rules.link_returns_to_prices,
    heading_rules.skip_columns_without_heading,
    relation_rules.skip_unrecognized_asset_fields,
    relation_rules.skip_repeated_asset_fields,
)


def classify_tables(
    tables: Sequence[DetectedTable], default_name: str, has_multiple_sheets: bool
) -> tuple[ClassifiedTable, ...]:
    """Classify and name every column. `default_name` names an asset that has no other name."""
    named_tables = _find_tables_named_by_headings(tables)
    classified_tables = tuple(_classify_table(table, table in named_tables) for table in tables)
    return assign_names(skip_auxiliary_tables(classified_tables), default_name, has_multiple_sheets)


def _find_tables_named_by_headings(tables: Sequence[DetectedTable]) -> set[DetectedTable]:
    """Return the untitled tables that share a sheet with others, but share no heading with them."""
    table_counts = Counter(table.sheet.name for table in tables)
    keys_by_table = {
        table: {(table.sheet.name, column.heading.text) for column in table.columns}
        for table in tables
        if table_counts[table.sheet.name] > 1
    }
    key_counts = Counter(key for keys in keys_by_table.values() for key in keys)
    return {
        table
        for table, keys in keys_by_table.items()
        if not table.title and all(key_counts[key] == 1 for key in keys)
    }


def _classify_table(table: DetectedTable, is_named_by_headings: bool) -> ClassifiedTable:
    columns = assign_fields(table, is_named_by_headings=is_named_by_headings)
    for rule in RULES:
        columns = apply_updates(columns, rule(table, columns))
    return relation_rules.identify_unnamed_closes(table, columns)
