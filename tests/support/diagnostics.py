"""Assertions on a CapmError or CapmWarning that do not depend on the wording of its message."""

import re
from contextlib import contextmanager

import pytest

import pandas_capm as capm

# pyproject.toml ignores CapmWarning. With this mark, any warning that a test does not expect fails.
FAIL_ON_WARNING = pytest.mark.filterwarnings("error::pandas_capm.CapmWarning")


def assert_contains(message, *fragments):
    """Assert that `message` contains each fragment. A number does not match part of another."""
    for fragment in fragments:
        pattern = re.escape(fragment)
        if fragment[0].isdigit():
            pattern = rf"(?<![\d.]){pattern}"
        if fragment[-1].isdigit():
            pattern = rf"{pattern}(?!\.?\d)"
        assert re.search(pattern, message), f"{fragment!r} is not in {message!r}"


def assert_diagnostic(diagnostic, *, contains=(), kind=None, subject=None, fixes=None):
    """Check an error or warning against each criterion that is given.

    Parameters
    ----------
    diagnostic : CapmError or CapmWarning
    contains : list of str
        Values, column names or dates that the message must contain.
    kind : str, optional
        The kind of finding, which the diagnostic must offer as a value of `accept`.
    subject : str, optional
        The name of the option that the diagnostic is about.
    fixes : list of (option, value), optional
        All the suggested fixes, in order. A value of None means "omit the option".
    """
    message = str(diagnostic)
    actual_fixes = [(fix.option, fix.value) for fix in diagnostic.fixes]
    assert_contains(message, *contains)
    if kind is not None:
        assert ("accept", kind) in actual_fixes, message
    if subject is not None:
        assert diagnostic.subject is not None, message
        assert diagnostic.subject[0] == subject, message
    if fixes is not None:
        assert actual_fixes == fixes, message


@contextmanager
def expect_error(**criteria):
    """Require a CapmError that meets `criteria`, the keywords of `assert_diagnostic`."""
    with pytest.raises(capm.CapmError) as exception_info:
        yield exception_info
    assert_diagnostic(exception_info.value, **criteria)


@contextmanager
def expect_warning(**criteria):
    """Require at least one CapmWarning, and require each one to meet `criteria`."""
    with pytest.warns(capm.CapmWarning) as records:
        yield records
    for record in records:
        if isinstance(record.message, capm.CapmWarning):
            assert_diagnostic(record.message, **criteria)
