"""The weights of a target's divisions, and the division to which each peer belongs."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from pandas_capm.argument_checks import build_value_error, suggest_names
from pandas_capm.errors import CapmError
from pandas_capm.numeric import format_value, is_number
from pandas_capm.validation.thresholds import MAX_SEGMENT_COUNT, SEGMENT_WEIGHT_TOLERANCE

_SUBJECT = ("segment_weights", None)


def parse_segment_weights(value: Any) -> dict[str, float] | None:
    """Validate the argument `segment_weights`, which contains fractions or amounts."""
    if value is None:
        return None
    if not isinstance(value, Mapping | pd.Series):
        raise build_value_error("segment_weights", value, "a mapping from segments to weights")
    if not 0 < len(value) <= MAX_SEGMENT_COUNT:
        raise CapmError(
            f"has {len(value):,} segments.",
            f"List from 1 to {MAX_SEGMENT_COUNT}.",
            subject=_SUBJECT,
        )

    weights: dict[str, float] = {}
    for key, weight in value.items():
        name = f"{key:.15g}" if is_number(key) else str(key).strip()
        if name.casefold() in map(str.casefold, weights):
            raise CapmError(f"lists {name!r} twice.", "Keep one entry.", subject=_SUBJECT)
        if not (is_number(weight) and 0 <= weight < math.inf):
            raise CapmError(
                f"is {format_value(weight)} for {name!r}.",
                "Pass a number of at least 0.",
                subject=_SUBJECT,
            )
        weights[name] = float(weight)

    total = sum(weights.values())
    if max(weights.values()) <= 1 and abs(total - 1) > SEGMENT_WEIGHT_TOLERANCE:
        raise CapmError(
            f"sums to {total:g}, but fractions must sum to 1.",
            "Correct the weights, or pass each segment's value, such as its enterprise value.",
            subject=_SUBJECT,
        )
    return weights


def match_segments(peers: pd.DataFrame, weights: Mapping[str, float]) -> pd.Series[Any]:
    """Return the column "segment" of `PeerTable.data`, spelled as in `weights`."""
    if not peers["segment"].any():
        raise CapmError(
            "requires the column 'segment' in the peers table.",
            "Add that column, with the segment of each peer.",
            subject=_SUBJECT,
        )
    name_by_key = {name.casefold(): name for name in weights}
    segments = peers["segment"].map(lambda text: name_by_key.get(text.casefold(), text))
    for name in weights:
        if weights[name] > 0 and not (segments == name).any():
            raise CapmError(
                f"names {name!r}, which is not a segment in the peers table.",
                suggest_names(name, set(segments) - {""}),
                subject=_SUBJECT,
            )
    for peer, segment in segments[peers["include"]].items():
        if not segment:
            raise CapmError(
                f"segment is missing for {peer!r} in the peers table.",
                "Enter its segment, or exclude the peer.",
            )
        if segment not in weights:
            raise CapmError(
                f"has no weight for {segment!r}, the segment of {peer!r}.",
                "Add its weight, or exclude its peers.",
                subject=_SUBJECT,
            )
    return segments
