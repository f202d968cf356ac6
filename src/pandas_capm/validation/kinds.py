"""The kinds of finding. docs/guide/findings.md describes each one."""

from typing import Literal, get_args

# The kinds that the `accept` option takes.
Kind = Literal[
    "scale", "spike", "shift", "frozen", "split", "rate", "outlier", "thin", "short", "overlap"
]
KINDS: tuple[str, ...] = get_args(Kind)
# The kinds whose findings can have a `day_range`, and which the `exclude` option therefore takes.
EXCLUDABLE_KINDS = ("scale", "spike", "shift", "frozen", "split", "outlier")

# The data do not cover the requested sample. It cannot be accepted; its fixes name other options.
COVERAGE_KIND = "dates"
# The market varies only by rounding. It cannot be accepted.
CONSTANT_KIND = "constant"
# rf is missing, or cannot be converted to the returns' period. It cannot be accepted, and appears
# in `Fit.assumptions` instead of in check().
UNUSABLE_RF_KIND = "unusable rf"
