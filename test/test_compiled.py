"""Kernels are cached on disk. An edit must recompile those that it changes, and no others."""

import functools
import os
import subprocess
import sys

import pytest

FILES = {
    "__init__.py": "",
    "sizes.py": "SIZE = 2\nUNUSED = 1\n",
    "offsets.py": "OFFSET = 100\n",
    "callee.py": (
        "from baxter_push.compiled import kernel\n"
        "from sample.sizes import SIZE\n"
        "@kernel\n"
        "def scaled(x):\n"
        "    return SIZE * x\n"
    ),
    "caller.py": (
        "from baxter_push.compiled import kernel\n"
        "from sample import offsets\n"
        "from sample.callee import scaled\n"
        "@kernel\n"
        "def answer(x):\n"
        "    return scaled(x) + offsets.OFFSET\n"
    ),
}
CALL = "from sample.caller import answer; print(answer(10), 'cached' if answer.stats.cache_hits else 'compiled')"


@pytest.fixture
def package(tmp_path):
    (tmp_path / "sample").mkdir()
    for name, text in FILES.items():
        (tmp_path / "sample" / name).write_text(text)
    return tmp_path / "sample"


def call_after_edit(package, cache, name, old, new):
    path = package / name
    if old != new:
        path.write_text(path.read_text().replace(old, new))
    paths = os.pathsep.join([str(package.parent), *sys.path])
    environment = {**os.environ, "PYTHONPATH": paths, "XDG_CACHE_HOME": str(cache)}
    return subprocess.check_output([sys.executable, "-B", "-c", CALL], env=environment, text=True).strip()


def test_with_nowhere_to_cache_it_runs_and_is_never_stale(package):
    blocked = package.parent / "a file"  # No folder can be made under it, even by root.
    blocked.touch()
    assert call_after_edit(package, blocked, "sizes.py", "", "") == "120 compiled"
    assert call_after_edit(package, blocked, "sizes.py", "SIZE = 2", "SIZE = 3") == "130 compiled"


def test_an_edit_recompiles_just_what_uses_it(package):
    run_after = functools.partial(call_after_edit, package, package.parent)
    assert run_after("sizes.py", "", "") == "120 compiled"
    assert run_after("sizes.py", "UNUSED = 1", "UNUSED = 5") == "120 cached"
    assert run_after("sizes.py", "SIZE = 2", "SIZE = 3") == "130 compiled"
    assert run_after("callee.py", "SIZE * x", "SIZE + x") == "113 compiled"
    assert run_after("offsets.py", "100", "200") == "213 compiled"
