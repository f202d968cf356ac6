"""Every public callable has a complete numpydoc docstring."""

import dataclasses
import doctest
import inspect
import subprocess
import sys
from typing import get_args

import pytest
from numpydoc.docscrape import NumpyDocString

import pandas_capm as capm
from pandas_capm import excel
from pandas_capm.analysis.grs import Grs
from pandas_capm.analysis.portfolios.portfolio import Portfolio
from pandas_capm.docstrings import insert_shared_docs, parse_parameter_entries
from pandas_capm.excel.register import FUNCTIONS
from pandas_capm.io.options import ReadOptions
from pandas_capm.kernels.gradient_descent import Descent
from pandas_capm.literals import Method, Preset
from pandas_capm.validation.kinds import EXCLUDABLE_KINDS, KINDS
from pandas_capm.valuation.bottom_up import BottomUp
from pandas_capm.valuation.equity_cost import CostRange

# Users call these constructors. Instances of the other classes come from functions and methods.
CONSTRUCTED_CLASSES = [capm.CapmAccessor, capm.CapmError, capm.CapmWarning, capm.Fix]
RETURNED_CLASSES = [capm.Panel, capm.Rolling, capm.Fit, capm.Events, capm.Study]
RESULT_TYPES = [Grs, Portfolio, Descent, BottomUp, CostRange]


def collect_public_functions():
    """Return every public function, method and property getter, by qualified name."""
    members = [getattr(module, name) for module in (capm, excel) for name in module.__all__]
    for cls in (capm.CapmAccessor, capm.Fix, Portfolio, *RETURNED_CLASSES):
        members += [member for name, member in inspect.getmembers(cls) if not name.startswith("_")]
    members = [member.fget if isinstance(member, property) else member for member in members]
    return {member.__qualname__: member for member in members if inspect.isfunction(member)}


PUBLIC_FUNCTIONS = collect_public_functions()


def parse_docstring(documented):
    return NumpyDocString(inspect.getdoc(documented))


def list_entry_names(entries):
    return [entry.name for entry in entries]


def list_signature_names(function):
    prefixes = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return [
        prefixes.get(parameter.kind, "") + name
        for name, parameter in inspect.signature(function).parameters.items()
        if name != "self"
    ]


def get_parameter_entry(function, name):
    return {entry.name: entry for entry in parse_docstring(function)["Parameters"]}[name]


@pytest.mark.parametrize("name", PUBLIC_FUNCTIONS)
def test_function_documents_its_parameters_result_and_example(name):
    function = PUBLIC_FUNCTIONS[name]
    docstring = parse_docstring(function)
    assert len(docstring["Summary"]) == 1
    assert list_entry_names(docstring["Parameters"]) == list_signature_names(function)
    assert docstring["Returns"]
    assert all(
        entry.type and entry.desc for entry in docstring["Parameters"] + docstring["Returns"]
    )
    assert any(line.startswith(">>>") for line in docstring["Examples"])
    assert not any(line.lstrip().startswith("$") for line in function.__doc__.splitlines())


@pytest.mark.parametrize("name", PUBLIC_FUNCTIONS)
def test_documented_defaults_match_signature(name):
    function = PUBLIC_FUNCTIONS[name]
    parameters = inspect.signature(function).parameters
    for entry in parse_docstring(function)["Parameters"]:
        default = parameters[entry.name.lstrip("*")].default
        if default is inspect.Parameter.empty:
            assert "optional" not in entry.type
            assert "default" not in entry.type
        elif default is None:
            assert entry.type.endswith(", optional")
        else:
            assert entry.type.replace('"', "'").endswith(f", default {default!r}")


@pytest.mark.parametrize("cls", CONSTRUCTED_CLASSES)
def test_class_documents_its_constructor_parameters(cls):
    assert list_entry_names(parse_docstring(cls)["Parameters"]) == list_signature_names(cls)


@pytest.mark.parametrize("cls", CONSTRUCTED_CLASSES + RETURNED_CLASSES)
def test_class_has_example(cls):
    assert parse_docstring(cls)["Examples"]


@pytest.mark.parametrize("cls", RESULT_TYPES)
def test_result_type_documents_its_attributes(cls):
    if dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls)]
    else:
        names = list(cls._fields)
    names += [name for name, member in vars(cls).items() if isinstance(member, property)]
    expected = [name for name in names if not name.startswith("_")]
    assert list_entry_names(parse_docstring(cls)["Attributes"]) == expected


@pytest.mark.parametrize(
    "reader", [capm.read_prices, capm.read_returns, capm.read_rates, capm.read_fx]
)
def test_reader_documents_its_keyword_options(reader):
    entries = parse_docstring(reader)["Other Parameters"]
    assert list_entry_names(entries) == list(ReadOptions.__annotations__)


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("method", get_args(Method)),
        ("preset", get_args(Preset)),
        ("accept", KINDS),
        ("exclude", EXCLUDABLE_KINDS),
    ],
)
def test_parameter_entry_lists_allowed_values(name, choices):
    entry = get_parameter_entry(capm.fit, name)
    text = " ".join([entry.type, *entry.desc])
    assert [choice for choice in choices if f'"{choice}"' not in text] == []


@pytest.mark.parametrize("name", excel.__all__)
def test_worksheet_docstring_matches_excel_help(name):
    registered = FUNCTIONS[name]
    extended_summary = " ".join(parse_docstring(registered.function)["Extended Summary"])
    assert extended_summary.startswith(registered.description)
    for parameter, help_text in registered.arguments.items():
        assert " ".join(get_parameter_entry(registered.function, parameter.name).desc) == help_text


def test_local_entry_overrides_shared_entry_in_signature_order():
    shared_entries = parse_parameter_entries("b : int\n    Shared b.\na : int\n    Shared a.")

    @insert_shared_docs(shared_entries, {"result": "First line.\nSecond line."})
    def add_numbers(a, b):
        """Add two numbers.

        Parameters
        ----------
        b : float
            Local b.

        Returns
        -------
        float
            $result
        """

    docstring = parse_docstring(add_numbers)
    assert docstring["Parameters"] == [("a", "int", ["Shared a."]), ("b", "float", ["Local b."])]
    assert docstring["Returns"][0].desc == ["First line.", "Second line."]


def test_package_docstring_example_runs():
    example = doctest.DocTestParser().get_doctest(capm.__doc__, {}, "pandas_capm", None, 0)
    results = doctest.DocTestRunner().run(example)
    assert results.attempted > 0
    assert results.failed == 0


def test_public_names_import_without_docstrings():
    script = "from pandas_capm import *; from pandas_capm.excel import *; print(fit.__doc__)"
    process = subprocess.run([sys.executable, "-OO", "-c", script], capture_output=True, text=True)
    assert process.stdout.strip() == "None", process.stderr
