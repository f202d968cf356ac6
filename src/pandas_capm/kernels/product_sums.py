"""Accumulate the sums of products from which full-sample moments are computed.

The variables are 1, each regressor and the response. Results have the shape
(variable_count, variable_count, series_count), so entry [0, 0] is the number of observations and
the rest of row 0 holds plain sums.
"""

from __future__ import annotations

import functools

import numpy as np

from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.backend import Buffer, Kernel, jitable
from pandas_capm.kernels.regression_data import (
    RegressionArrays,
    RegressionData,
    RegressionTile,
    fill_response,
    has_plain_response,
)
from pandas_capm.kernels.tiles import TileIndices, process_tiles

_NO_ANCHORS = np.empty((0, 0))
# With fewer series in a tile, preparing the regressors' products costs more than it saves.
_MIN_SERIES_FOR_SHARED_PRODUCTS = 3
_MAX_TERMS_FOR_VECTOR_PRODUCTS = 4


def sum_products(data: RegressionData, anchors: FloatArray | None = None) -> FloatArray:
    """Return the weighted sums of products over each series' complete rows.

    `anchors` has a row for each regressor and the response, and is subtracted from them first. A
    constant rf is not subtracted from the response.
    """
    term_count = len(data.x)
    sums = np.zeros((term_count + 2, term_count + 2, data.series_count))
    work = data.value_count * term_count
    if _KERNEL.is_selected(data.y.size, work):
        anchors = _NO_ANCHORS if anchors is None else anchors
        _KERNEL.run_tasks(
            data.series_count, work, data.arrays, anchors, Buffer(data.max_length), sums
        )
        return sums

    def process_tile(indices: TileIndices, width: int) -> None:
        tile_anchors = None if anchors is None else anchors[:, indices]
        sums[:, :, indices] = sum_tile_products(data.read_tile(indices, width), tile_anchors)

    process_tiles(data.length, process_tile)
    return sums


# --- NumPy version


def sum_tile_products(tile: RegressionTile, anchors: FloatArray | None = None) -> FloatArray:
    """Like `sum_products`, for one tile."""
    series_count, width = tile.response.shape
    is_shared = tile.regressors.shape[1] == 1 and (tile.weights is None or len(tile.weights) == 1)
    if anchors is None and is_shared and series_count >= _MIN_SERIES_FOR_SHARED_PRODUCTS:
        return _sum_shared_products(tile)

    variables = np.empty((len(tile.regressors) + 2, series_count, width))
    variables[0] = 1.0
    variables[1:-1] = tile.regressors
    variables[-1] = tile.response
    if anchors is not None:
        variables[1:] -= anchors[:, :, None]
    is_missing = np.isnan(tile.response)
    if np.count_nonzero(is_missing):
        np.copyto(variables, 0.0, where=is_missing)
    weighted = variables
    if tile.weights is not None:
        weighted = variables * np.where(is_missing, 0.0, tile.weights)
    sums: FloatArray = weighted.transpose(1, 0, 2) @ variables.transpose(1, 2, 0)
    return sums.transpose(1, 2, 0)


def _sum_shared_products(tile: RegressionTile) -> FloatArray:
    """Where all series have the same regressors, matrix products give every sum."""
    series_count, width = tile.response.shape
    term_count = len(tile.regressors) + 1
    terms = np.ones((term_count, width))
    terms[1:] = tile.regressors[:, 0]
    np.copyto(terms, 0.0, where=np.isnan(terms))
    weighted_terms = terms if tile.weights is None else terms * tile.weights
    first_terms, second_terms = _list_term_pairs(term_count)
    term_products = weighted_terms[first_terms] * terms[second_terms]

    response = tile.response
    is_missing = np.isnan(response)
    if np.count_nonzero(is_missing):
        response = response.copy()
        np.copyto(response, 0.0, where=is_missing)
        term_sums = _multiply_rows(term_products, (~is_missing).astype(np.float64))
    else:
        term_sums = term_products.sum(axis=1, keepdims=True)
    weighted_response = response if tile.weights is None else response * tile.weights

    sums = np.empty((term_count + 1, term_count + 1, series_count))
    sums[first_terms, second_terms] = sums[second_terms, first_terms] = term_sums
    sums[-1, :-1] = sums[:-1, -1] = _multiply_rows(weighted_terms, response)
    sums[-1, -1] = (weighted_response[:, None] @ response[:, :, None])[:, 0, 0]
    return sums


_list_term_pairs = functools.cache(np.triu_indices)


def _multiply_rows(terms: FloatArray, values: FloatArray) -> FloatArray:
    """Return `terms @ values.T`. With few terms, one matrix-vector product each is faster."""
    if len(terms) > _MAX_TERMS_FOR_VECTOR_PRODUCTS:
        return terms @ values.T
    return (values @ terms[:, :, None])[:, :, 0]


# --- numba version


def _sum_products_loop(
    start: int,
    stop: int,
    data: RegressionArrays,
    anchors: FloatArray,
    response_buffer: FloatArray,
    out: FloatArray,
) -> None:
    """Sum each pair of variables in turn, over the rows on which the response is not NaN."""
    term_count = len(data.x)
    for series in range(start, stop):
        row_count = data.length[series]
        rows = slice(data.x_start[series], data.x_start[series] + row_count)
        response = data.y[data.y_start[series] : data.y_start[series] + row_count]
        if not has_plain_response(data):
            fill_response(data, series, response_buffer)
            response = response_buffer[:row_count]
        for first in range(term_count):
            for second in range(first + 1, term_count + 1):
                second_values = response if second == term_count else data.x[second, rows]
                anchor_pair = (0.0, 0.0)
                if len(anchors):
                    anchor_pair = (anchors[first, series], anchors[second, series])
                size, sum_a, sum_b, sum_aa, sum_ab, sum_bb = _sum_pair(
                    data.x[first, rows], second_values, response, data.weights[rows], anchor_pair
                )
                a, b = first + 1, second + 1
                out[0, 0, series] = size
                out[0, a, series] = out[a, 0, series] = sum_a
                out[0, b, series] = out[b, 0, series] = sum_b
                out[a, b, series] = out[b, a, series] = sum_ab
                out[a, a, series] = sum_aa
                out[b, b, series] = sum_bb


@jitable
def _sum_pair(
    first: FloatArray,
    second: FloatArray,
    response: FloatArray,
    weights: FloatArray,
    anchors: tuple[float, float],
) -> tuple[float, float, float, float, float, float]:
    """Return the sums of 1, a, b, a², ab and b². Selecting instead of branching allows SIMD."""
    size = sum_a = sum_b = sum_aa = sum_ab = sum_bb = 0.0
    is_weighted = len(weights) > 0
    for row in range(len(first)):
        is_complete = (first[row] == first[row]) & (response[row] == response[row])
        a = first[row] - anchors[0]
        b = second[row] - anchors[1]
        weight = weights[row] if is_weighted else 1.0
        a = a if is_complete else 0.0
        b = b if is_complete else 0.0
        weight = weight if is_complete else 0.0
        size += weight
        sum_a += weight * a
        sum_b += weight * b
        sum_aa += weight * a * a
        sum_ab += weight * a * b
        sum_bb += weight * b * b
    return size, sum_a, sum_b, sum_aa, sum_ab, sum_bb


_KERNEL = Kernel(_sum_products_loop, numpy_nanoseconds_per_value=2)
