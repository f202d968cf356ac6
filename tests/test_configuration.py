"""The project's configuration files agree with each other."""

import tomllib

from tests.support.data import ROOT


def test_pre_commit_uses_the_ruff_version_of_the_lint_extra():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lint_requirements = project["optional-dependencies"]["lint"]
    (requirement,) = [text for text in lint_requirements if text.startswith("ruff")]
    assert f'"{requirement}"' in (ROOT / ".pre-commit-config.yaml").read_text(encoding="utf-8")
