import tracemalloc

import numpy as np
import pytest

from baxter_push.errors import InputError
from baxter_push.learning.observers import CameraObserver
from baxter_push.learning.replay import Replay, store_probability
from baxter_push.learning.settings import Curation, QLearning

UNCURATED = Curation(enabled=False)


def offer(replay, rng, frames, success=True, rewards=None, strayed=()):
    frames = np.asarray(frames, np.int64)
    rewards = np.ones(len(frames)) if rewards is None else np.array(rewards, float)
    return replay.add(frames, frames % 5, rewards, np.isin(np.arange(len(frames)), strayed), success, rng)


@pytest.mark.parametrize(
    ("success", "balance", "wanted"),
    [(True, 0.71, 0.1), (True, 0.7, 1), (True, 0.1, 1), (False, 0.29, 0.1), (False, 0.3, 1), (False, 0.9, 1)],
)
def test_algorithm_2(success, balance, wanted):
    assert store_probability(success, balance, Curation()) == wanted
    assert store_probability(success, balance, UNCURATED) == 1


@pytest.mark.parametrize(
    ("offered", "curated", "wanted"), [(0.1, True, 0.3), (0.9, True, 0.7), (0.5, True, 0.5), (0.1, False, 0.1)]
)
def test_curation_holds_the_balance(rng, offered, curated, wanted):
    replay = Replay(np.dtype("i8"), QLearning(replay=5000, curation=Curation(enabled=curated)))
    for _ in range(5000):
        offer(replay, rng, range(5), rng.random() < offered)
    assert replay.balance == pytest.approx(wanted, abs=0.035)


@pytest.mark.parametrize(
    ("steps", "strayed", "wanted"),
    [
        (1, (), {0: (1, 0.5, 1), 1: (2, 0.5, 2), 2: (4, 0.5, 3), 3: (8, 0, 3)}),
        (2, (), {0: (2, 0.25, 2), 1: (4, 0.25, 3), 2: (8, 0, 2), 3: (8, 0, 3)}),
        (3, (2,), {0: (2, 0.25, 2), 1: (2, 0.5, 2), 2: (8, 0, 2), 3: (8, 0, 3)}),
    ],
)
def test_returns_by_hand(rng, steps, strayed, wanted):
    replay = Replay(np.dtype("i8"), QLearning(discount=0.5, return_steps=steps, curation=UNCURATED))
    offer(replay, rng, range(4), rewards=[1, 2, 4, 8], strayed=strayed)
    batch = replay.sample(100, rng)
    assert dict(zip(batch.frames, zip(batch.returns, batch.discounts, batch.next_frames))) == wanted


def test_after_wrapping_memory_is_flat_and_next_frames_are_right(rng):
    replay = Replay(np.dtype("i8"), QLearning(replay=101, return_steps=3, curation=UNCURATED))
    offer(replay, rng, range(7))
    tracemalloc.start()
    for episode in range(1, 2000):
        offer(replay, rng, 100 * episode + np.arange(rng.integers(1, 30)))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    batch = replay.sample(2000, rng)
    assert held < 50_000 and len(replay) == 101 and batch.frames.min() > 190_000
    assert (batch.next_frames - batch.frames == 3 * (batch.discounts > 0)).all()


def test_an_oversize_replay_is_refused_up_front():
    with pytest.raises(InputError, match=r"GB.*at most"):
        Replay(CameraObserver.frame, QLearning(replay=10**8))
