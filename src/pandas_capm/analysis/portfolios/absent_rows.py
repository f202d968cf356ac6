"""Add the rows that a long table lacks, so that a holding has a window on every date."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.long_layout import LongLayout
from pandas_capm.data.sample import Sample
from pandas_capm.kernels.arrays import FloatArray, IntArray, compute_offsets, index_segments


def insert_absent_rows(sample: Sample, asset_indices: IntArray) -> Sample:
    """Give these assets a row on every date from their first. An added row has no return.

    The new segments are appended to a long table, and the assets' old segments become unused.
    """
    layout, data, date_count = sample.layout, sample.data, len(sample.calendar)
    if not isinstance(layout, LongLayout):
        return sample
    asset_indices = asset_indices[data.length[asset_indices] > 0]
    asset_data = data.select_series(asset_indices)
    first_dates = layout.date_indices[asset_data.x_start].astype(np.int64)
    lengths = date_count - first_dates
    offsets = compute_offsets(lengths)

    series_indices, source_rows = asset_data.enumerate_rows()
    source_rows += asset_data.x_start[series_indices]
    # A row that is off the calendar has no return, and shares the date index of another row.
    has_return = ~np.isnan(data.y[0, source_rows])
    series_indices, source_rows = series_indices[has_return], source_rows[has_return]
    target_rows = layout.date_indices[source_rows] + (offsets - first_dates)[series_indices]

    def append_segments(values: FloatArray) -> FloatArray:
        segments = np.full((*values.shape[:-1], lengths.sum()), np.nan)
        segments[..., target_rows] = values[..., source_rows]
        return np.concatenate([values, segments], axis=-1)

    row_count = len(layout.date_indices)
    start_rows, row_counts = data.x_start.copy(), data.length.copy()
    start_rows[asset_indices] = row_count + offsets
    row_counts[asset_indices] = lengths
    filled_data = replace(
        data,
        y=append_segments(data.y),
        x=append_segments(data.x),
        rf=data.rf if len(data.rf) == 1 else append_segments(data.rf),
        y_start=start_rows,
        x_start=start_rows,
        length=row_counts,
    )
    new_date_indices = np.arange(date_count)[index_segments(first_dates, lengths)]
    filled_layout = LongLayout(
        layout.dates,
        date_indices=np.append(layout.date_indices, new_date_indices),
        segment_offsets=np.append(layout.segment_offsets, row_count + offsets + lengths),
        has_per_asset_calendar=layout.has_per_asset_calendar,
    )
    return replace(sample, data=filled_data, layout=filled_layout)
