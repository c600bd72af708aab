"""Checkpoints of version 1 open whole, with every scene record rewritten."""

import tracemalloc

import numpy as np
import pytest
import safetensors.numpy
import torch
from samples import FIXTURES

from baxter_push.errors import InputError
from baxter_push.learning import checkpoints
from baxter_push.learning.checkpoints import load_checkpoint, save_checkpoint
from baxter_push.learning.migrations import SCENE_1, migrate_from_version_1
from baxter_push.learning.observers import CameraObserver
from baxter_push.policy.header import format_version
from baxter_push.task.scene import SCENE, distractors_of, object_of, obstacles_of, target_of, tool_poses
from baxter_push.task.scene_files import scene_to_json

FIXTURE = FIXTURES / "checkpoint-1.safetensors"
CAMERA_FRAME_1 = np.dtype([("scene", SCENE_1), ("picture", "u1", (128, 128, 3))])
HOLDING_SCENES = {
    "/stages/dqn/parts/replay/frames",
    "/stages/dqn/parts/running/_frames",
    "/stages/dqn/parts/world/scenes",
    "/stages/dqn/parts/world/_stock",
    "/stages/distillation/parts/world/scenes",
    "/stages/distillation/parts/world/_stock",
    "/stages/distillation/parts/hard/scenes",
}


def entry(state, name):
    for key in name.split("/")[1:]:
        state = state[key]
    return np.asarray(state)


def as_bytes(records):
    return records.view(np.uint8).reshape(*records.shape, records.itemsize)


def old_scenes(count, rng):
    """Random numbers in every field, also in the slots that are not in use."""
    scenes = rng.uniform(0.01, 0.3, (count, SCENE_1.itemsize // 4)).astype(np.float32).view(SCENE_1)[:, 0]
    scenes["obstacle_count"] = rng.integers(9, size=count)
    scenes["distractor_count"] = rng.integers(3, size=count)
    scenes["object"]["round"] = 0
    scenes["obstacles"]["round"] = rng.integers(2, size=(count, 8))
    scenes["distractors"]["round"] = 0
    return scenes


def save_as_version_1(path, parts, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(checkpoints, "FORMAT_VERSION", 1)
        save_checkpoint(path, {"stages": {"dqn": {"parts": parts}}})
    return path


def assert_same(old, new):
    assert old.shape == new.shape and old.size
    assert tool_poses(new.ravel()).tolist() == [[x, y, 0] for x, y in old["tool"].ravel().tolist()]
    for was, now in zip(old.ravel(), new.ravel()):
        assert object_of(now).item() == was["object"].item()
        assert (target_of(now)["x"], target_of(now)["y"]) == was["target"].item()
        assert obstacles_of(now).tolist() == was["obstacles"][: was["obstacle_count"]].tolist()
        assert distractors_of(now).tolist() == was["distractors"][: was["distractor_count"]].tolist()
        assert now["goals"]["marked"].tolist() == now["goals"]["in_use"].tolist() == [True, False, False]
    scene_to_json(new.ravel()[0])  # It refuses any role, colour or goal that the paper's task does not have.


def test_every_record_of_the_fixture_keeps_its_poses_and_nothing_else_changes():
    stored = safetensors.numpy.load_file(FIXTURE)
    state = load_checkpoint(FIXTURE)
    assert set(stored) > HOLDING_SCENES
    for name, old in stored.items():
        if name in HOLDING_SCENES:
            assert_same(old.view(SCENE_1), entry(state, name).view(SCENE))
        else:
            assert np.array_equal(entry(state, name), old)


def test_a_migrated_checkpoint_is_saved_as_version_2_and_not_migrated_again(tmp_path):
    state = load_checkpoint(FIXTURE)
    path = tmp_path / "checkpoint.safetensors"
    save_checkpoint(path, state)
    assert format_version(path) == 2
    again = load_checkpoint(path)
    assert all(np.array_equal(entry(again, name), entry(state, name)) for name in HOLDING_SCENES)


def test_a_run_in_a_cell_keeps_its_scenes_and_its_cameras_pictures(tmp_path, rng, monkeypatch):
    frames = np.zeros(12, CAMERA_FRAME_1)
    frames["scene"] = old_scenes(12, rng)
    frames["picture"] = rng.integers(256, size=frames["picture"].shape)
    running = frames[:5].reshape(1, 5)
    scene = old_scenes(1, rng)
    parts = {
        "replay": {"frames": as_bytes(frames), "added": 12},
        "running": {"_frames": as_bytes(running)},
        "world": {"scenes": scene.view(np.uint8), "actions": 5},
        "learner": {"weights": torch.ones(3)},
    }
    loaded = load_checkpoint(save_as_version_1(tmp_path / "old", parts, monkeypatch))["stages"]["dqn"]["parts"]
    for old, stored in ((frames, loaded["replay"]["frames"]), (running, loaded["running"]["_frames"])):
        new = stored.view(CameraObserver.frame)[..., 0]
        assert_same(old["scene"], new["scene"])
        assert np.array_equal(old["picture"], new["picture"])
    assert_same(scene, loaded["world"]["scenes"].view(SCENE))
    assert loaded["world"]["actions"] == 5


def test_an_empty_replay_and_stock_are_migrated(tmp_path, monkeypatch):
    parts = {"replay": {"frames": np.zeros((0, 376), np.uint8)}, "world": {"_stock": np.zeros(0, np.uint8)}}
    loaded = load_checkpoint(save_as_version_1(tmp_path / "old", parts, monkeypatch))["stages"]["dqn"]["parts"]
    assert loaded["replay"]["frames"].shape == (0, SCENE.itemsize)
    assert loaded["world"]["_stock"].shape == (0,)


def test_a_large_replay_needs_little_more_memory_than_its_result(rng):
    scenes = old_scenes(100_000, rng)
    replay = {"frames": as_bytes(scenes)}
    tracemalloc.start()
    try:
        migrate_from_version_1({"stages": {"dqn": {"parts": {"replay": replay}}}})
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 1.25 * replay["frames"].nbytes
    assert_same(scenes[::997], replay["frames"].view(SCENE)[::997, 0])


@pytest.mark.parametrize(
    "parts",
    [
        {"world": {"scenes": np.zeros(377, np.uint8)}},
        {"world": {"scenes": np.full(376, 1, np.uint8)}},
        {"replay": {"frames": np.zeros((2, 300), np.uint8)}},
    ],
)
def test_damaged_records_are_named(tmp_path, parts, monkeypatch):
    with pytest.raises(InputError, match="old: this version 1 checkpoint is damaged"):
        load_checkpoint(save_as_version_1(tmp_path / "old", parts, monkeypatch))
