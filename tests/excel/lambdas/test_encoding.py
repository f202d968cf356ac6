"""The stored form of a formula, and the syntax errors that encoding detects."""

import pytest

from pandas_capm.excel.lambdas.encoding import encode_formula, format_literal


def test_newer_functions_and_variables_get_prefixes():
    formula = 'LAMBDA(a, [b], LET(d, SORT(a), IF(ISOMITTED(b), d, "a, b")))'
    assert encode_formula(formula) == (
        "_xlfn.LAMBDA(_xlpm.a,_xlop.b,_xlfn.LET(_xlpm.d,_xlfn._xlws.SORT(_xlpm.a),"
        'IF(_xlfn.ISOMITTED(_xlpm.b),_xlpm.d,"a, b")))'
    )


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("LAMBDA(a, b)", "b is not declared"),
        ("LET(a, 1, a, 2, a)", "a is declared twice"),
        ("LAMBDA(a, (a)", "lacks 1 closing"),
        ("LAMBDA(a, a))", "too early"),
        ("LAMBDA(a, a) + 1", "too early"),
        ("SUM(1))", "too early"),
    ],
)
def test_syntax_error_is_rejected(formula, message):
    with pytest.raises(ValueError, match=message):
        encode_formula(formula)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (252.0, "252"),
        (1e-13, "1E-13"),
        (2 / 3, "0.6666666666666666"),
        (True, "TRUE"),
        ('a "b"', '"a ""b"""'),
        (("a", -1.5), '{"a";-1.5}'),
        ([[0, ""], [1, "b"]], '{0,"";1,"b"}'),
    ],
)
def test_literal_has_excel_syntax(value, expected):
    assert format_literal(value) == expected


def test_none_is_not_a_literal():
    with pytest.raises(TypeError, match="None"):
        format_literal([None])
