"""See drills.py. ``--faults 50`` runs them at full length."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ON_A_SMALL_DISK = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=32m tmpfs "$0" && exec "$@"']


@pytest.fixture(params=["Training", "Collection", "Transfer"])
def drill(request, tmp_path):
    count = request.config.getoption("faults")

    def run(fault, *under):
        command = [*under, sys.executable, Path(__file__).with_name("drills.py"), request.param, fault, str(count)]
        forkable = {**os.environ, "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
        done = subprocess.run([*command, tmp_path], env=forkable, capture_output=True, text=True)
        assert done.returncode == 0 and f"{count} faults" in done.stdout, done.stderr[-3000:]

    return run


def test_kills_at_random_moments_lose_no_finished_work(drill):
    drill("kill")


def test_a_full_disk_is_one_message_and_loses_no_finished_work(drill, tmp_path):
    if subprocess.run([*ON_A_SMALL_DISK, tmp_path, "true"]).returncode:
        pytest.skip("this user may not mount a small disk in a namespace of its own")
    drill("fill", *ON_A_SMALL_DISK, tmp_path)
