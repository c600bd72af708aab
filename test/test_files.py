import errno
import os
from concurrent.futures import ThreadPoolExecutor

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


def test_writers_of_one_file_never_mix(tmp_path):
    contents = [bytes([number]) * (100_000 + number) for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda content: write_atomically(tmp_path / "file", content), contents))
    (path,) = tmp_path.iterdir()
    assert path.read_bytes() in contents


def test_of_those_who_may_not_overwrite_only_one_succeeds(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(write_atomically, tmp_path / "file", str(number), False) for number in range(16)]
    (winner,) = [number for number, done in enumerate(tries) if not isinstance(done.exception(), InputError)]
    assert (tmp_path / "file").read_text() == str(winner)


def test_one_writer_at_a_time(tmp_path):
    with sole_writer(tmp_path), pytest.raises(InputError, match="in use"), sole_writer(tmp_path):
        pass
