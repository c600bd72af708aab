"""What ``import baxter_push`` offers, and what it leaves alone."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import baxter_push as bp

ROOT = Path(__file__).parents[1]
GLOBAL_STATE = """
import logging, os, random, signal, sys, warnings
import cv2, gymnasium, matplotlib, numpy, torch

def state():
    return {
        "environment": dict(os.environ),
        "folder": os.getcwd(),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "random": random.getstate(),
        "numpy": (numpy.random.get_state()[1].tolist(), numpy.geterr()),
        "torch": (torch.get_rng_state().tolist(), torch.get_num_threads(), torch.is_grad_enabled()),
        "cudnn": torch.backends.cudnn.deterministic,
        "opencv": cv2.getNumThreads(),
        "matplotlib": dict(dict.items(matplotlib.rcParams)),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "path": [folder for folder in sys.path if not folder.endswith("/src")],  # Catkin's devel space adds that.
    }

before = state()
import baxter_push as bp
env = gymnasium.make("BaxterPush-v0", look={"variety": 1})
bp.Agent.load().act(env.reset()[0])
bp.evaluate(episodes=1)
tiny = "dqn.steps=1 distillation.updates=1 validation_episodes=1 score_episodes=1 rules.max_actions=1"
bp.train(sys.argv[1], bp.load_config(assignments=tiny.split(), recipe="fast"))
after = state()
print([name for name in before if before[name] != after[name]])
"""


def python(code, *arguments):
    done = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("name", bp.__all__)
def test_each_name_is_documented_with_its_arguments(name):
    thing = getattr(bp, name)
    assert thing.__name__ == name and name in dir(bp) and f"bp.{name}" in (ROOT / "docs/python.md").read_text()
    assert inspect.getdoc(thing)
    for parameter in inspect.signature(thing).parameters if inspect.isfunction(thing) else ():
        assert f"{parameter}:" in inspect.getdoc(thing)


def test_importing_loads_nothing_heavy():
    code = "import sys, baxter_push; print([name for name in ('torch', 'numba', 'rospy') if name in sys.modules])"
    assert python(code) == "[]"


def test_using_it_changes_no_global_state(tmp_path):
    assert python(GLOBAL_STATE, tmp_path) == "[]"


def test_every_file_gives_the_same_version():
    for name, pattern in [("pyproject.toml", 'version = "(.*)"'), ("setup.py", 'version="(.*)"')]:
        assert re.search(pattern, (ROOT / name).read_text())[1] == bp.__version__
    assert f"<version>{bp.__version__}</version>" in (ROOT / "package.xml").read_text()
    assert any(Path(folder, "py.typed").exists() for folder in bp.__path__)


def test_load_config_takes_each_form_of_setting(tmp_path):
    (tmp_path / "c.yaml").write_text("seed: 3")
    wanted = bp.load_config(str(tmp_path / "c.yaml"), ["scenes.obstacles=[3,4]"])
    assert (wanted.seed, wanted.scenes.obstacles) == (3, (3, 4))
    assert bp.load_config(assignments={"scenes.obstacles": (3, 4)}, seed=3) == wanted
    assert bp.load_config(assignments="seed=3", scenes={"obstacles": [3, 4]}) == wanted
    with pytest.raises(bp.InputError, match="did you mean 'scenes'"):
        bp.load_config(secnes={})
