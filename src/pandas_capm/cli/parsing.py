"""Convert the text of flags and file arguments to the values that the library accepts."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pandas_capm import CapmError
from pandas_capm.cli.numeric_flags import describe_comma_error, parse_rate
from pandas_capm.io.address import (
    expand_home_directory,
    is_lock_file,
    is_remote_address,
    remove_lock_files,
)
from pandas_capm.timeseries.parsing import split_at_commas

# A name may contain commas, and a weight may contain a mistyped decimal comma.
_SEGMENT_WEIGHT_PATTERN = re.compile(r"([^=]*)=([^,=]*(?:,[\d.\s]+%?\s*(?=,|$))?)(?:,\s*|$)")


def parse_list(flag_values: Iterable[str] | None) -> list[str]:
    """Return the items of a flag that may be repeated or hold comma-separated values."""
    return [item for text in flag_values or () for item in split_at_commas(text)]


def parse_exclusions(flag_values: Iterable[str] | None) -> dict[str | None, list[str]]:
    """Return the `exclude` option by asset name, with the key None for all assets.

    An item is a kind of finding, a date or `FROM..TO`. The prefix `ASSET=` applies to its item
    and to the later items of the same flag.
    """
    exclusions: dict[str | None, list[str]] = {}
    for text in flag_values or ():
        asset_name = None
        for item in split_at_commas(text):
            prefix, _, value = item.rpartition("=")
            asset_name = prefix or asset_name
            exclusions.setdefault(asset_name, []).append(value)
    return exclusions


def parse_excess(flag_values: Iterable[str] | None) -> bool | list[str] | None:
    """Return the `excess` option: True for "all", False for "none", or the asset names."""
    names = parse_list(flag_values)
    if names == ["all"]:
        return True
    if names == ["none"]:
        return False
    return names or None


def parse_units(text: str | None) -> str | dict[str, str] | None:
    """Return the `units` option from one unit, or from `ROLE=UNIT` pairs."""
    if text is None:
        return None
    if "=" not in text:
        return text.strip().lower()
    pairs = (item.lower().partition("=") for item in split_at_commas(text))
    return {role.strip(): unit.strip() for role, _, unit in pairs}


def parse_currencies(text: str | None) -> str | dict[str, str] | None:
    """Return the `currency` option from one currency code, or from `INDEX=CODE` pairs."""
    if text is None or "=" not in text:
        return text
    items = (item.rpartition("=") for item in split_at_commas(text) if item)
    return _build_mapping("currency", ((name.strip(), code.strip()) for name, _, code in items))


def parse_segment_weights(text: str | None) -> dict[str, float] | None:
    """Return the `segment_weights` option from `SEGMENT=WEIGHT` pairs."""
    if text is None:
        return None
    if not text or _SEGMENT_WEIGHT_PATTERN.sub("", text):
        raise CapmError(
            "must give a weight for each segment.",
            "Write SEGMENT=WEIGHT pairs with commas between them, as in Media=60%,Parks=40%.",
            subject=("segment_weights", text),
        )
    pairs = _SEGMENT_WEIGHT_PATTERN.findall(text)
    weights = [(name.strip(), _parse_weight(name.strip(), weight)) for name, weight in pairs]
    has_percentage = any("%" in weight for _, weight in pairs)
    if has_percentage and any(weight > 1 for _, weight in weights):
        raise CapmError(
            "has percentages that do not sum to 100%.",
            "Write % after every weight, or after none if the weights are amounts.",
            subject=("segment_weights", text),
        )
    return _build_mapping("segment_weights", weights)


def _parse_weight(segment_name: str, text: str) -> float:
    try:
        return parse_rate(text)
    except ValueError:
        raise CapmError(
            f"gives {segment_name!r} the weight {text!r}, which is not a number.",
            describe_comma_error(text) or "Write a decimal or a percentage, such as 0.6 or 60%.",
            subject=("segment_weights", None),
        ) from None


def parse_sources(flag_values: Iterable[str] | None) -> dict[str, str]:
    """Return the `sources` option from `INPUT=TEXT` values. INPUT may be spelled as a flag."""
    pairs = []
    for value in flag_values or ():
        name, _, text = map(str.strip, value.partition("="))
        if not name or not text:
            raise CapmError(
                "must name an input and its source.",
                "Write INPUT=TEXT, as in premium=Kroll, with quotation marks around any spaces.",
                subject=("sources", value),
            )
        option = name.lstrip("-").lower().replace("-", "_")
        pairs.append(("rf_annual" if option == "rf" else option, text))
    return _build_mapping("sources", pairs)


def _build_mapping(option: str, pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Return `pairs` as a dictionary, or raise CapmError if a key is repeated."""
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise CapmError(f"names {key!r} twice.", "Give it once.", subject=(option, None))
        mapping[key] = value
    return mapping


def expand_wildcards(addresses: Iterable[str] | None) -> list[str]:
    """Replace each address that contains `*` or `?` by one address per matching file.

    Windows shells do not expand wildcards, and no shell expands one that precedes `::`.
    """
    matches = [match for address in addresses or () for match in _expand_address(address)]
    return remove_lock_files(matches)


def _expand_address(address: str) -> list[str]:
    pattern, separator, selector = address.partition("::")
    has_wildcard = "*" in pattern or "?" in pattern
    if not has_wildcard or is_remote_address(address) or os.path.lexists(pattern):
        return [address]
    # Square brackets are common in file names, so they are matched literally.
    escaped_pattern = str(expand_home_directory(pattern)).replace("[", "[[]")
    matches = sorted(glob.glob(escaped_pattern))  # noqa: PTH207
    paths = [path for path in matches if not is_lock_file(Path(path))]
    if not paths:
        raise CapmError(
            f"no file matches {pattern}.",
            f"Check the pattern. The current directory is {Path.cwd()}.",
        )
    return [path + separator + selector for path in paths]
