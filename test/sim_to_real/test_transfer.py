import os
import random
import shutil
import signal

import cv2
import numpy as np
import onnxruntime
import pytest
import torch
from PIL import Image
from samples import MOVED_CAMERA, scene, seen_from, write_pairs

from baxter_push import Agent
from baxter_push.envs.rollout import play
from baxter_push.errors import InputError
from baxter_push.evaluation.scenes import scoring_scenes
from baxter_push.policy.policy import Policy
from baxter_push.shipped import NAMED_POLICIES
from baxter_push.sim_to_real import transferring
from baxter_push.sim_to_real.pairs import read_pairs
from baxter_push.sim_to_real.report import Agreement
from baxter_push.sim_to_real.transferring import adapt, transfer
from baxter_push.sim_to_real.view_fitting import fit_view
from baxter_push.task import camera
from baxter_push.task.scene import object_of


@pytest.fixture(scope="module")
def original(tmp_path_factory, shipped):
    return write_pairs(tmp_path_factory.mktemp("pairs"), shipped)


@pytest.fixture(scope="module")
def pairs(original, task):
    return read_pairs(original, task)


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "my pairs é")


def test_pictures_as_other_tools_save_them(folder, pairs, task):
    for number, (name, mode) in enumerate([("000.PNG", "RGBA"), ("1.png", "RGB"), ("0002.JPG", "RGB")]):
        path = folder / f"episode_000/real/{number:03d}.png"
        Image.open(path).convert(mode).save(path.with_name(name), quality=98, subsampling=0)
        path.unlink()
    (folder / "episode_001/scenes.jsonl").rename(folder / "episode_001/Scenes.JSONL")
    (folder / "episode_001/real").rename(folder / "episode_001/Real")
    (folder / "episode_000/real/.DS_Store").write_text("clutter")
    assert np.abs(read_pairs(folder, task).real.astype(int) - pairs.real).max() < 12


@pytest.mark.parametrize(
    ("damage", "told"),
    [
        (lambda path: path.unlink(), "missing between 001.png and 003.png"),
        (lambda path: path.write_bytes(path.read_bytes()[:300]), "cut short"),
        (lambda path: Image.new("RGB", (64, 64)).save(path), "is 64x64, but"),
        (lambda path: Image.new("L", (128, 128)).save(path), "colour picture"),
        (lambda path: shutil.copy(path, path.with_suffix(".jpg")), "same number"),
    ],
)
def test_damaged_pairs_are_named(folder, task, damage, told):
    damage(folder / "episode_001/real/002.png")
    with pytest.raises(InputError, match=told):
        read_pairs(folder, task)


@pytest.mark.parametrize("name", ["IMG_{:04d}.PNG", "frame{}.png", "{}.png", "cam2_{}0.png", "1700000000.{:03d}.png"])
def test_pictures_are_read_in_natural_order(folder, pairs, task, name):
    for kind in folder.glob("episode_*/*/"):
        for path in sorted(kind.glob("*.png"), reverse=True):
            path.rename(path.with_name(name.format(int(path.stem) + 1)))
    (folder / "episode_000/real/._IMG_0001.PNG").write_text("a Mac's")
    renamed = read_pairs(folder, task)
    assert np.array_equal(renamed.real, pairs.real) and np.array_equal(renamed.sim, pairs.sim)


def test_a_copied_episode_is_not_skipped_in_silence(folder, task):
    (folder / "episode_003").rename(folder / "episode_003 (1)")
    with pytest.raises(InputError, match=r"episode_003 \(1\): name it like"):
        read_pairs(folder, task)


def test_a_manifest_from_a_later_release_asks_for_an_upgrade(folder, task):
    (folder / "manifest.json").write_text('{"format_version": 2, "lens": "wide"}')
    with pytest.raises(InputError, match="upgrade"):
        read_pairs(folder, task)


def test_whole_episodes_are_held_out(pairs):
    training, held = pairs.split(0.25)
    assert (set(training.episodes), set(held.episodes)) == ({0, 1, 2}, {3})


def test_the_view_is_fitted_despite_pose_noise(pairs, config, rng):
    noisy, task = pairs.scenes.copy(), config.task
    for axis in "xy":
        object_of(noisy)[axis] += rng.normal(0, 0.0015, len(noisy))
    fitted = fit_view(pairs.real, noisy, task, config.perception)
    places = np.array([[0.05, 0.12, 0.02], [-0.05, 0.38, 0.02]])
    ours, theirs = (camera.transform(camera.projection_of(each), places) for each in (task.camera, MOVED_CAMERA))
    assert camera.transform(fitted.homography, ours) == pytest.approx(theirs, abs=0.7)
    assert fitted.position == pytest.approx(MOVED_CAMERA.position, abs=0.15)


def test_pairs_that_do_not_match_are_refused(pairs, config, rng):
    for pictures, told in (
        (rng.permutation(pairs.real), "line i must be"),
        (pairs.real[:, :, ::-1], "mirrored"),
        (pairs.real[..., ::-1].copy(), "red and blue swapped"),
        (pairs.real // 255, "colour"),
    ):
        with pytest.raises(InputError, match=told):
            fit_view(pictures, pairs.scenes, config.task, config.perception)


def test_the_default_gives_one_export_that_takes_the_moved_cameras_pictures(pairs, shipped, config, rng):
    done = adapt("align", shipped, pairs, config.overlaid({"transfer": {"adaptation": {"updates": 96}}}), "test")
    assert done.summary["sight_error_mm"] <= done.summary["sight_error_mm_view_only"]
    session = onnxruntime.InferenceSession(done.policy.to_onnx())

    def drive(scenes, _):
        return session.run(["q"], {"image": seen_from(MOVED_CAMERA, scenes)})[0].argmax(axis=1)

    assert play(drive, scoring_scenes(30, config.world, 1), config.world, rng).success_rate >= 0.9
    with pytest.raises(InputError, match="fitted to a 128x128 camera"):
        done.policy.decide(np.zeros((480, 640, 3), np.uint8))


def test_an_adaptation_that_does_harm_is_not_kept(pairs, shipped, config):
    ruinous = config.overlaid({"transfer": {"adaptation": {"updates": 16, "optimiser": {"rate": 0.3, "batch": 4}}}})
    done = adapt("align", shipped, pairs, ruinous, "test")
    assert done.summary["updates_kept"] == 0 and torch.equal(
        done.policy.network.encoder.mix.weight, shipped.network.encoder.mix.weight
    )


@pytest.mark.parametrize(
    ("method", "changed"),
    [("afe", {"eye"}), ("aaf", {"eye", "adapter"}), ("finetune", {"eye", "head"}), ("ldn", {"eye", "head"})],
)
def test_the_papers_methods_adapt_their_own_layers_and_lower_the_loss(pairs, shipped, brief, method, changed):
    done = adapt(method, shipped, pairs, brief.overlaid({"transfer": {"epochs": 5}}), "test")
    before = shipped.network.state_dict()
    after = done.policy.network.state_dict()
    assert {
        name.split(".")[0]
        for name, value in after.items()
        if name not in before or not torch.equal(value, before[name])
    } == changed
    assert done.curve[-1]["training_loss"] < done.curve[0]["training_loss"]


def test_equation_17_by_hand():
    real, sim = np.array([[1, 2, 0, 0, 0], [0, 0, 0, 0, 3]]), np.array([[0, 4, 0, 0, 0], [1, 0, 0, 0, 0]])
    assert Agreement.between(real, sim) == ((1 + 4 + 1 + 9) / 2, 0.5)


@pytest.fixture(scope="module")
def brief(config):
    adaptation = {"updates": 2, "optimiser": {"batch": 4}}
    return config.overlaid({"transfer": {"epochs": 1, "adaptation": adaptation}})


@pytest.mark.parametrize("method", ["align", "afe", "aaf", "finetune", "ldn"])
def test_whatever_the_method_the_agent_still_maps_the_table(original, brief, tmp_path, method):
    transfer(original, tmp_path / "real.safetensors", brief, method=method)
    agent = Agent.load(tmp_path / "real.safetensors")
    walled_in = scene(obstacles=[[x, 0.25, 0] for x in (-0.135, -0.045, 0.045, 0.135)])
    (picture,) = seen_from(MOVED_CAMERA, walled_in)
    assert agent.tells_arrival and [agent.act(picture, (0, 0.03, 0)).outcome for _ in "12"] == ["unreachable"] * 2


def global_state():
    _, numpy_words, numpy_position, *_ = np.random.get_state()
    return {
        "torch": torch.get_rng_state().tolist(),
        "numpy": (numpy_words.tolist(), numpy_position),
        "random": random.getstate(),
        "threads": (torch.get_num_threads(), cv2.getNumThreads()),
        "flags": (torch.is_grad_enabled(), torch.backends.cudnn.deterministic, torch.get_default_dtype()),
        "environment": dict(os.environ),
        "interrupt": signal.getsignal(signal.SIGINT),
    }


@pytest.mark.parametrize("method", ["align", "ldn"])
def test_transfer_depends_on_its_seed_alone_and_leaves_global_state(original, brief, tmp_path, method):
    for number in (1, 2):
        torch.manual_seed(number)
        before = global_state()
        summary = transfer(str(original), str(tmp_path / f"{number}.safetensors"), brief, method=method)
        assert global_state() == before
    one, other = (Policy.load(tmp_path / f"{number}.safetensors") for number in (1, 2))
    torch.testing.assert_close(one.network.state_dict(), other.network.state_dict(), rtol=0, atol=0)
    assert summary["method"] == method and summary["loss"] == one.info.notes["transfer"]["loss"]
    assert other.info.command == f"baxter-push transfer --pairs {original.name} --out 2.safetensors --method {method}"


def test_transfer_takes_the_papers_policy_by_name(original, brief, tmp_path):
    out = tmp_path / "real.safetensors"
    transfer(original, out, brief, method="afe", policy="paper")
    assert Policy.load(out).info.notes["made_from"] == Policy.load(NAMED_POLICIES["paper"]).info.command
    with pytest.raises(InputError, match="already been transferred"):
        transfer(original, tmp_path / "again.safetensors", policy=out)


def test_a_file_that_appears_during_a_transfer_is_kept(original, brief, tmp_path, monkeypatch):
    out = tmp_path / "real.safetensors"

    def beaten_to_it(*arguments):
        out.write_text("another transfer's")
        return adapt(*arguments)

    monkeypatch.setattr(transferring, "adapt", beaten_to_it)
    with pytest.raises(InputError, match="already exists"):
        transfer(original, out, brief, method="afe", policy="paper")
    assert out.read_text() == "another transfer's"


def test_transfer_refuses_before_it_reads_the_pairs(tmp_path):
    out = tmp_path / "kept.safetensors"
    with pytest.raises(InputError, match="unknown method 'gan'; the methods are align, ldn"):
        transfer(tmp_path / "none", out, method="gan")
    out.write_text("precious")
    with pytest.raises(InputError, match="already exists"):
        transfer(tmp_path / "none", out)
    assert out.read_text() == "precious"
