"""The units that the caller declared, and the units inferred from the data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, get_args

from pandas_capm.data.return_unit import DECIMAL, PERCENT, ReturnUnit
from pandas_capm.errors import CapmError, Fix

Unit = Literal["decimal", "percent", "log", "prices"]
Role = Literal["assets", "market", "factors"]


@dataclass(frozen=True)
class DeclaredUnits:
    """The `units` option for each role, or None where undeclared. rf has the market's unit."""

    assets: str | None = None
    market: str | None = None
    factors: str | None = None
    # If True, the roles may have different units, and undeclared returns must be decimals.
    is_per_role: bool = False

    def build_fix(self, purpose: str = "", **role_units: str) -> Fix:
        """Return a `units` fix that adds `role_units` to the declared units."""
        all_units = {role: getattr(self, role) for role in get_args(Role)} | role_units
        declared = {role: unit for role, unit in all_units.items() if unit}
        if declared.get("assets") == declared.get("market") and "factors" not in declared:
            return Fix("units", declared["assets"], purpose)
        return Fix("units", declared, purpose)


@dataclass(frozen=True)
class InferredUnits:
    """The unit of the results, and whether undeclared returns look like percent."""

    return_unit: ReturnUnit = DECIMAL
    percent_evidence: str = ""  # a phrase for messages; empty unless `looks_like_percent`

    @property
    def looks_like_percent(self) -> bool:
        return bool(self.percent_evidence)

    @property
    def apparent_unit(self) -> ReturnUnit:
        """The unit that the data appear to have, for thresholds and messages only."""
        return PERCENT if self.percent_evidence else self.return_unit

    def require_known_scale(self, operation_name: str) -> None:
        """Raise CapmError if `operation_name` would have to guess between percent and decimals."""
        if self.percent_evidence:
            raise self.build_scale_error(operation_name)

    def build_scale_error(self, operation_name: str) -> CapmError:
        """Return the error that `require_known_scale` raises."""
        return CapmError(
            f"the returns look like percent ({self.percent_evidence}), and {operation_name} "
            "requires their units.",
            "",
            Fix("units", "percent", "if they are percent"),
            Fix("units", "decimal", "if they are decimals"),
        )
