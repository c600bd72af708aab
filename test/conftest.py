import numpy as np
import pytest

from baxter_push.config import Config


def pytest_addoption(parser):
    parser.addoption("--faults", type=int, default=4, help="How many faults each crash drill meets")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def config():
    return Config()


@pytest.fixture(scope="session")
def task(config):
    return config.task


@pytest.fixture(scope="session")
def shipped():
    from baxter_push.policy.policy import Policy

    return Policy.load()


@pytest.fixture(scope="session")
def arm(config):
    from baxter_push.robot.kinematics import Arm
    from baxter_push.robot.model import baxter_urdf

    return Arm(baxter_urdf(), config.task, config.robot)
