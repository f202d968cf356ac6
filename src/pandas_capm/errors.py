"""The package's exception and warning types.

Both store their suggested fixes as data, so that Python, the command line and Excel can each
format the same message in their own option syntax.
"""

from __future__ import annotations

import json
import sys
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self


class Fix(NamedTuple):
    """A change to one keyword argument that resolves a `CapmError` or a `CapmWarning`.

    Parameters
    ----------
    option : str
        Name of the keyword argument.
    value : object
        Value to pass, or None to omit the argument.
    purpose : str, default ""
        The condition or reason that the message gives, such as "if they are prices".
    replaces : str, default ""
        Name of another keyword argument to omit at the same time.

    Examples
    --------
    >>> fix = Fix("freq", "M", "to compare months")
    >>> fix.option, fix.value
    ('freq', 'M')
    """

    option: str
    value: Any
    purpose: str = ""
    replaces: str = ""

    def applied_to(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Apply the fix to the keyword arguments of a call.

        Parameters
        ----------
        options : mapping of str to object
            Keyword arguments of the call that failed. The mapping is not modified.

        Returns
        -------
        dict
            Keyword arguments for the corrected call.

        Examples
        --------
        >>> Fix("rf_annual", 0.04, replaces="rf").applied_to({"rf": 0.04, "freq": "M"})
        {'freq': 'M', 'rf_annual': 0.04}
        """
        removed_names = (self.option, self.replaces)
        corrected = {name: value for name, value in options.items() if name not in removed_names}
        if self.value is not None:
            corrected[self.option] = self.value
        return corrected


# Formats an option and its value in one interface's syntax, or only the name if the value is None.
OptionFormatter = Callable[[str, Any], str]


def format_python_option(option: str, value: Any) -> str:
    """Format an option as a Python keyword argument, with double quotes around strings."""
    if value is None:
        return option
    is_string_dict = isinstance(value, dict) and all(isinstance(v, str) for v in value.values())
    if isinstance(value, str | list) or is_string_dict:
        return f"{option}={json.dumps(value, ensure_ascii=False)}"
    return f"{option}={value!r}"


class CapmDiagnostic(Exception):
    """Base class of `CapmError` and `CapmWarning`.

    The message consists of the subject, the problem, the advice and the fixes, in that order.
    Put option names in `subject` and `fixes`, because only those are translated into
    command-line flags and worksheet arguments.
    """

    def __init__(
        self, problem: str, advice: str = "", *fixes: Fix, subject: tuple[str, Any] | None = None
    ) -> None:
        super().__init__(problem, advice, *fixes)
        self.problem = problem
        self.advice = advice
        self.fixes = fixes
        self.subject = subject

    def __str__(self) -> str:
        return self.format_message(format_python_option)

    def format_message(self, format_option: OptionFormatter) -> str:
        """Build the message, using `format_option` for each option in it."""
        subject = format_option(*self.subject) if self.subject else ""
        return _join_nonempty(subject, self.problem, self.advice, self._format_fixes(format_option))

    def add_prefix(self, prefix: str) -> Self:
        """Return a copy whose problem starts with `prefix`, such as a file name.

        If there is a `subject`, the prefix is omitted, since it would split the first sentence.
        """
        problem = self.problem if self.subject else f"{prefix}{self.problem}"
        return type(self)(problem, self.advice, *self.fixes, subject=self.subject)

    def _format_fixes(self, format_option: OptionFormatter) -> str:
        if not self.fixes:
            return ""
        alternatives = ", or ".join(_format_fix(fix, format_option) for fix in self.fixes)
        if self.advice:
            return f"Or {alternatives}."
        return f"{alternatives[0].upper()}{alternatives[1:]}."


def _format_fix(fix: Fix, format_option: OptionFormatter) -> str:
    verb = "omit" if fix.value is None else "pass"
    replacement = f"instead of {format_option(fix.replaces, None)}" if fix.replaces else ""
    return _join_nonempty(verb, format_option(fix.option, fix.value), replacement, fix.purpose)


def _join_nonempty(*parts: str) -> str:
    return " ".join(filter(None, parts))


class CapmError(CapmDiagnostic, ValueError):
    """The error raised for an invalid argument, or for data that would give a wrong result.

    It is a subclass of `ValueError`.

    Parameters
    ----------
    problem : str
        Description of the problem.
    advice : str, default ""
        How to correct the data.
    *fixes : Fix
        Alternative changes to the arguments, stored as the tuple `fixes`. Each resolves the
        error under one interpretation of the data.
    subject : tuple of (str, object), optional
        Name and value of the option that starts the message. `problem` continues that sentence.

    Examples
    --------
    >>> try:
    ...     stock.capm.beta(100 * market)
    ... except CapmError as error:
    ...     print(error.fixes[0].option, error.fixes[0].value)
    units {'assets': 'decimal', 'market': 'percent'}
    >>> raise CapmError("the dates differ.", "", Fix("freq", "M", "to compare months"))
    Traceback (most recent call last):
    pandas_capm.errors.CapmError: the dates differ. Pass freq="M" to compare months.
    """


class CapmWarning(CapmDiagnostic, UserWarning):
    """The warning issued when a result is unreliable, or is NaN for some assets or windows.

    It is a subclass of `UserWarning`. A call combines its findings into one warning.

    Parameters
    ----------
    problem : str
        Description of the problem.
    advice : str, default ""
        How to correct the data.
    *fixes : Fix
        Alternative changes to the arguments, stored as the tuple `fixes`.
    subject : tuple of (str, object), optional
        Name and value of the option that starts the message. `problem` continues that sentence.

    Examples
    --------
    Treat the warning as an exception:

    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=CapmWarning):
    ...     stock.capm.events(["2019-01-10"], market)
    Traceback (most recent call last):
    pandas_capm.errors.CapmWarning: ...
    """


def emit_warning(warning: CapmWarning | None) -> None:
    """Issue `warning`, if any, and attribute it to the first caller outside this package."""
    if warning is None:
        return
    frame = sys._getframe()
    stack_level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("pandas_capm."):
        frame = frame.f_back
        stack_level += 1
    warnings.warn(warning, stacklevel=stack_level)
