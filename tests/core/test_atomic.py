import errno
from pathlib import Path

import pytest

from scanmend.core.atomic import check_destination, replacing
from scanmend.core.errors import WriteError


def test_the_file_changes_only_when_the_block_ends(tmp_path):
    path = tmp_path / "a.png"
    path.write_text("old")
    with replacing(path) as temporary:
        temporary.write_text("new")
        assert temporary.suffix == ".png" and path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "new"


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path):
    with (
        pytest.raises(WriteError, match="disk is full"),
        replacing(tmp_path / "a.png") as temporary,
    ):
        temporary.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert not list(tmp_path.iterdir())


def test_bad_destinations_are_found_before_the_work(tmp_path, monkeypatch):
    with pytest.raises(WriteError, match="does not exist"):
        check_destination(tmp_path / "missing" / "a.ply")
    with pytest.raises(WriteError, match="folder"):
        check_destination(tmp_path)

    def refuse(*arguments, **options):
        raise PermissionError(errno.EACCES, "Permission denied")

    # Permissions do not stop root, who runs the tests in a container.
    monkeypatch.setattr(Path, "touch", refuse)
    with pytest.raises(WriteError, match="read-only"):
        check_destination(tmp_path / "a.ply")
