"""The generated reference pages are current and complete."""

import pytest
import typer

import pandas_capm
from docs.tools.public_api import list_entries
from docs.tools.write_reference import BUILDER_BY_FILE_NAME, REFERENCE_DIRECTORY
from pandas_capm import excel
from pandas_capm.cli.app import app
from tests.support.manual import list_anchors, list_code_spans


@pytest.mark.parametrize("file_name", BUILDER_BY_FILE_NAME)
def test_generated_page_is_current(file_name):
    actual_text = (REFERENCE_DIRECTORY / file_name).read_text(encoding="utf-8")
    is_current = actual_text == BUILDER_BY_FILE_NAME[file_name]()
    assert is_current, "Run: python -m docs.tools.write_reference"


def test_python_reference_lists_every_public_object():
    objects = {name: getattr(pandas_capm, name) for name in pandas_capm.__all__}
    for class_name in ("CapmAccessor", "Panel", "Fit", "Rolling", "Events", "Study"):
        cls = objects[class_name]
        member_names = [name for name in dir(cls) if not name.startswith("_")]
        objects |= {f"{class_name}.{name}": getattr(cls, name) for name in member_names}
    listed_objects = [entry.value for entry in list_entries()]
    assert [name for name, value in objects.items() if value not in listed_objects] == []


def test_command_reference_lists_every_subcommand_and_flag():
    page = REFERENCE_DIRECTORY / "command.md"
    commands = typer.main.get_command(app).commands
    assert {f"capm-{name}" for name in commands} <= set(list_anchors(page))
    flags = {
        name
        for command in commands.values()
        for parameter in command.params
        for name in (*parameter.opts, *parameter.secondary_opts)
        if name.startswith("-")
    }
    assert flags <= {span.split()[0] for span in list_code_spans(page)}


def test_worksheet_reference_has_an_anchor_for_every_function():
    anchors = list_anchors(REFERENCE_DIRECTORY / "worksheet-functions.md")
    assert {name.lower() for name in excel.__all__} <= set(anchors)
