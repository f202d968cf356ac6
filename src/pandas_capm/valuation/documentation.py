"""The title of a study and the sources of its inputs, which affect no number."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pandas_capm.argument_checks import build_value_error, suggest_names
from pandas_capm.errors import CapmError

DATA_SOURCE_NAMES = ("peers", "prices", "market", "fx")
_SOURCE_NAMES = (
    *DATA_SOURCE_NAMES,
    "rf_annual",
    "premium",
    "size_premium",
    "country_premium",
    "extra_premium",
    "cost_of_debt",
    "credit_spread",
    "inflation",
    "target_inflation",
    "tax_rate",
    "debt_to_equity",
    "debt_beta",
    "selected_beta",
    "segment_weights",
)
_NAME_BY_ALIAS = {"rf": "rf_annual", "tax": "tax_rate"}


@dataclass(frozen=True)
class Documentation:
    """The validated arguments `title` and `sources`."""

    title: str
    sources: Mapping[str, str]  # by option name


def parse_documentation(title: Any, sources: Any) -> Documentation:
    """Validate the arguments of `study` with the same names."""
    if title is not None and not isinstance(title, str):
        raise build_value_error("title", title, "a string")
    if sources is None:
        sources = {}
    if not isinstance(sources, Mapping):
        raise build_value_error("sources", sources, "a mapping from an input's name to its source")

    source_by_name = {}
    for key, source in sources.items():
        name = str(key).strip().lower().replace("-", "_")
        name = _NAME_BY_ALIAS.get(name, name)
        if name not in _SOURCE_NAMES:
            raise CapmError(
                f"names {key!r}, which is not an input of a study.",
                suggest_names(key, _SOURCE_NAMES),
                subject=("sources", None),
            )
        if not isinstance(source, str):
            raise build_value_error("sources", source, f"a text for {key!r}")
        source_by_name[name] = source.strip()
    return Documentation((title or "").strip(), source_by_name)
