"""Tests of what a replaced file keeps. Windows has no file modes, owners or unprivileged links."""

import os
import stat
import sys
from unittest import mock

import pytest

from pandas_capm.io.atomic_write import write_atomically
from tests.support.diagnostics import expect_error

requires_posix = pytest.mark.skipif(sys.platform == "win32", reason="requires POSIX permissions")


def write_file(path, *, force=True):
    """Write to `path`, and return the temporary file's mode."""
    with write_atomically(path, ".csv", force=force) as temporary_path:
        temporary_path.write_text("new")
        return get_mode(temporary_path)


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@requires_posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664, 0o444])
def test_replaced_file_keeps_its_mode_and_its_link(mode, tmp_path):
    (tmp_path / "data").mkdir()
    target, link = tmp_path / "data" / "target", tmp_path / "link.csv"
    target.touch()
    target.chmod(mode)
    os.utime(target, (0, 0))
    link.symlink_to("data/target")
    assert write_file(link) == 0o600
    assert link.is_symlink()
    assert (target.read_text(), get_mode(target)) == ("new", mode)
    assert target.stat().st_mtime > 0
    assert list(target.parent.iterdir()) == [target]


@requires_posix
def test_owner_and_group_are_requested_and_may_be_denied(tmp_path):
    (path := tmp_path / "a.csv").touch()
    status = path.stat()
    with mock.patch("os.chown", side_effect=PermissionError) as chown:
        write_file(path)
    requests = {call.args[1:] for call in chown.call_args_list}
    assert requests == {(-1, status.st_gid), (status.st_uid, -1)}
    assert path.read_text() == "new"


@requires_posix
def test_broken_link_is_followed_only_with_force(tmp_path):
    (link := tmp_path / "link.csv").symlink_to("target.csv")
    with expect_error(contains=["already exists"]):
        write_file(link, force=False)
    write_file(link)
    assert (tmp_path / "target.csv").read_text() == "new"


def test_new_file_has_the_default_mode(tmp_path):
    (tmp_path / "reference").touch()
    write_file(tmp_path / "a.csv")
    assert get_mode(tmp_path / "a.csv") == get_mode(tmp_path / "reference")


def test_directory_is_not_replaced(tmp_path):
    (tmp_path / "a.csv").mkdir()
    with expect_error(contains=["not a regular file"]):
        write_file(tmp_path / "a.csv")


def test_tilde_that_names_no_user_is_literal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file("~$a.csv")
    assert (tmp_path / "~$a.csv").read_text() == "new"
    with expect_error(contains=["no_such_user", "does not exist"]):
        write_file("~no_such_user/a.csv")
