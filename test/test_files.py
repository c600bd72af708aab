import errno
import os

import pytest

from baxter_push.errors import InputError
from baxter_push.files import sole_writer, write_atomically


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_atomically(tmp_path / "file", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "file", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "old")]


def test_one_writer_at_a_time(tmp_path):
    with sole_writer(tmp_path), pytest.raises(InputError, match="in use"), sole_writer(tmp_path):
        pass
