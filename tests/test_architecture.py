"""Structural rules that the import contracts cannot express."""

import ast
import dataclasses
import graphlib
import importlib
import pkgutil
from pathlib import Path

import pytest

import pandas_capm
from pandas_capm import data

PACKAGE_DIRECTORY = Path(pandas_capm.__file__).parent


def parse_modules():
    """Return the syntax tree of each module of the package, by dotted name."""
    trees = {}
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        parts = path.relative_to(PACKAGE_DIRECTORY.parent).with_suffix("").parts
        trees[".".join(parts).removesuffix(".__init__")] = ast.parse(path.read_bytes())
    return trees


MODULE_TREES = parse_modules()


def find_imported_modules(tree):
    """Include imports inside functions and those made only for type checking."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                names.add(submodule if submodule in MODULE_TREES else node.module)
    return names & MODULE_TREES.keys()


def find_modules_containing(is_match):
    return {name for name, tree in MODULE_TREES.items() if any(map(is_match, ast.walk(tree)))}


def test_no_import_cycle():
    imports = {name: find_imported_modules(tree) for name, tree in MODULE_TREES.items()}
    # This raises CycleError, which lists the modules, if there is a cycle.
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)


def test_only_the_policy_reads_accept_and_exclude():
    readers = find_modules_containing(
        lambda node: isinstance(node, ast.Attribute) and node.attr in ("accept", "exclude")
    )
    # The command reads its own flags, and passes them to the public API.
    assert {name for name in readers if ".cli." not in name} == {
        "pandas_capm.validation.policy",
        "pandas_capm.validation.exclusions",
    }


@pytest.mark.parametrize("type_name", ["Finding", "Decision"])
def test_only_validation_creates_findings_and_decisions(type_name):
    creators = find_modules_containing(
        lambda node: isinstance(node, ast.Call) and getattr(node.func, "id", "") == type_name
    )
    assert {name.split(".")[1] for name in creators} == {"validation"}


def test_data_types_are_frozen():
    is_frozen = {}
    for module_info in pkgutil.iter_modules(data.__path__, f"{data.__name__}."):
        for name, value in vars(importlib.import_module(module_info.name)).items():
            is_defined_here = getattr(value, "__module__", "") == module_info.name
            if isinstance(value, type) and is_defined_here and dataclasses.is_dataclass(value):
                is_frozen[name] = value.__dataclass_params__.frozen
    assert "Sample" in is_frozen
    assert [name for name in is_frozen if not is_frozen[name]] == []
