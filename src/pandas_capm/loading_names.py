"""The names of the columns that hold factor loadings."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

_MARKET_COLUMNS = frozenset({"beta_se", "beta_t", "beta_p", "beta_low", "beta_high"})


def build_loading_names(factor_names: Sequence[Hashable]) -> list[tuple[str, str]]:
    """Return the unique names of each factor's loading and t statistic, such as "beta_SMB_t".

    A factor whose columns would repeat others, as "se" would, gets the prefix "factor_".
    """
    used_names = set(_MARKET_COLUMNS)
    name_pairs = []
    for factor_name in factor_names:
        suffix = str(factor_name)
        while used_names & {f"beta_{suffix}", f"beta_{suffix}_t"}:
            suffix = f"factor_{suffix}"
        name_pairs.append((f"beta_{suffix}", f"beta_{suffix}_t"))
        used_names.update(name_pairs[-1])
    return name_pairs


def find_loading_names(summary_columns: Iterable[str]) -> list[tuple[str, str]]:
    """Return the result of `build_loading_names` from the column names of a summary."""
    names = [
        name for name in summary_columns if name.startswith("beta_") and name not in _MARKET_COLUMNS
    ]
    return list(zip(names[::2], names[1::2], strict=True))
