"""Findings about the data, and the result of applying the validation policy to them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto

from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import BoolArray, IntArray


class Severity(Enum):
    """How serious a detector considers a finding."""

    ERROR = auto()  # the data are impossible, or ambiguous in a way that changes the result
    WARNING = auto()  # the data are probably valid, but the result would mislead if they are not
    NOTE = auto()  # the data are unusual but valid
    UNDEFINED = auto()  # the data are valid but define no result, which is NaN with a note


class Affects(Enum):
    """The results that a finding can invalidate."""

    FITS = auto()  # the asset's fits that contain the finding's dates, or all if it has no dates
    FULL_SAMPLE_FIT = auto()  # the fit that ends at the sample's end, but no rolling window
    ALPHA = auto()  # only results that depend on the level of rf
    ERRORS = auto()  # only standard errors, and the tests that use them
    CALL = auto()  # every result, including the table of check()


class Action(Enum):
    """What the policy does about a finding. The values appear in the table of check()."""

    REJECT = "rejected"
    REJECT_ALPHA = "alpha is rejected"
    REJECT_ERRORS = "standard errors are rejected"
    WARN = "computed with a warning"
    NOTE = "computed"
    ACCEPT = "accepted"
    EXCLUDE = "excluded"


@dataclass(frozen=True)
class Finding:
    """A problem that a detector found in the data."""

    kind: str  # see validation/kinds.py
    asset_index: int | None  # None if it concerns every asset, as a problem in the market does
    message: str  # a sentence without its final period
    advice: str = ""  # how to correct the data
    fixes: tuple[Fix, ...] = ()
    # The first and last affected date, inclusive, as days since 1970-01-01 (see `TimeIndex.days`).
    # None means the whole series.
    day_range: tuple[int, int] | None = None
    severity: Severity = Severity.ERROR
    affects: Affects = Affects.FITS
    series_name: Hashable = None  # check() lists it under this name if `asset_index` is None
    # The returns in `day_range` cancel out, so a longer period that contains them all is valid.
    is_self_reversing: bool = False
    # The asset follows the market one period late, which some estimators allow for.
    is_lagged_response: bool = False
    # `exclude` removes it only by date, because it is probably real although others of its kind
    # are not.
    is_probably_real: bool = False
    # `day_range` as a half-open range of indices into the sample's calendar. `locate_findings`
    # sets it for input and sample detectors, and a fit detector sets it itself.
    calendar_range: tuple[int, int] | None = None
    # The finding applies only to the windows that end on or after `known_day`, when the data first
    # showed it, and before `retracted_day`, when later data disproved it. By default it is known
    # from its first date, or always if it has none. See validation/point_in_time.py.
    known_day: float | None = None
    retracted_day: float | None = None

    def to_error(self) -> CapmError:
        """Return the error that reports this finding."""
        return CapmError(f"{self.message}.", self.advice, *self.fixes)


@dataclass(frozen=True)
class Decision:
    """A finding and the action that the policy chose for it."""

    finding: Finding
    action: Action


@dataclass(frozen=True, eq=False)
class ValidationResult:
    """The findings of a call, the action for each, and the fits that are rejected."""

    decisions: tuple[Decision, ...] = ()
    alpha_finding: Finding | None = None  # the reason that alpha is rejected, if it is
    standard_error_finding: Finding | None = None  # likewise for standard errors
    # The following are set once the findings have been evaluated against the fit windows.
    rejections: tuple[Finding, ...] = ()  # the findings that invalidate at least one fit
    rejection_indices: IntArray | None = None  # per fit: an index into `rejections`, or -1
    warnings: tuple[Finding, ...] = ()  # the findings to warn about

    @property
    def rejected_mask(self) -> BoolArray | None:
        """Whether each fit is rejected, or None if no fit is."""
        return None if self.rejection_indices is None else self.rejection_indices >= 0

    def select_findings(self, *actions: Action) -> list[Finding]:
        """Return the findings that have one of `actions`, in order of detection."""
        return [decision.finding for decision in self.decisions if decision.action in actions]

    def require_valid_alpha(self) -> None:
        """Raise CapmError if results that depend on the level of rf are rejected."""
        if self.alpha_finding is not None:
            raise self.alpha_finding.to_error()

    def require_valid_standard_errors(self) -> None:
        """Raise CapmError if standard errors are rejected."""
        if self.standard_error_finding is not None:
            raise self.standard_error_finding.to_error()

    def require_no_rejections(self) -> None:
        """Raise CapmError if any fit is rejected, for a result that needs every asset."""
        if self.rejections:
            raise self.rejections[0].to_error()


ALL_VALID = ValidationResult()
