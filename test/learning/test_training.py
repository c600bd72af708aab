import json
import signal
import subprocess
import sys
import time

import pytest
import torch
from samples import TINY_TRAINING
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from baxter_push.config import load_config
from baxter_push.errors import InputError
from baxter_push.learning.checkpoints import load_checkpoint, save_checkpoint
from baxter_push.learning.map_lessons import MapLessons
from baxter_push.learning.optimiser import Optimiser
from baxter_push.learning.recipe import Recipe
from baxter_push.learning.settings import Curation, OptimiserSettings
from baxter_push.learning.training import complete, open_run
from baxter_push.policy.policy import Policy
from baxter_push.sim.appearance import draw_appearances
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.generation import draw_scenes


def tiny(recipe="fast", *changes):
    return load_config(None, [*TINY_TRAINING, f"distillation.updates={48 * (recipe != 'pixels')}", *changes], recipe)


def weights(folder):
    return torch.cat([p.flatten() for p in Policy.load(folder / "policy.safetensors").network.parameters()])


def train(config, folder, stop_after=None):
    reports = []
    with open_run(config, folder, "test") as run:
        return complete(run, lambda progress: reports.append(progress) or (len(reports) == stop_after and run.stop()))


@pytest.mark.parametrize("recipe", ["fast", "pixels", "paper", "table1"])
def test_a_seed_repeats_even_across_stops(tmp_path, recipe):
    train(tiny(recipe), tmp_path / "whole")
    while train(tiny(recipe), tmp_path / "broken", stop_after=2) is None:
        assert (tmp_path / "broken/checkpoint.safetensors").exists()
    assert torch.equal(weights(tmp_path / "whole"), weights(tmp_path / "broken"))
    if recipe == "fast":
        train(tiny(recipe, "seed=1"), tmp_path / "other")
        assert not torch.equal(weights(tmp_path / "whole"), weights(tmp_path / "other"))


def test_the_paper_recipe_keeps_the_papers_method():
    config = load_config(recipe="paper")
    dqn = config.dqn
    assert (dqn.observe, dqn.steps, dqn.return_steps, dqn.double) == ("pixels", 600_000, 1, False)
    assert (dqn.curation, dqn.exploration.field) == (Curation(), True)
    assert config.practice_world == WorldSettings()  # The paper's reward, two obstacles and plain pictures.
    assert dqn.sight_weight == 0  # No labels.


def test_the_labels_that_teach_the_paper_recipes_eye_leave_its_q_values_alone():
    recipe = Recipe(tiny("paper"))
    learning, teaching = recipe.stages
    while recipe.stage is learning:
        recipe.advance(learning)
    pictures = recipe.preview()[None]
    before = recipe.policy("test")
    recipe.advance(teaching)
    after = recipe.policy("test")
    assert before.q_values(pictures).any()
    assert (after.q_values(pictures) == before.q_values(pictures)).all()
    assert not torch.equal(after.network.encoder.stem.weight, before.network.encoder.stem.weight)


@pytest.mark.parametrize(("allowed", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_can_be_turned_off_on_hardware_that_has_it(monkeypatch, allowed, dtype):
    monkeypatch.setattr("baxter_push.learning.optimiser._has_bfloat16", lambda device: True)
    layer = torch.nn.Linear(2, 2)
    with Optimiser(layer.parameters(), OptimiserSettings(bfloat16=allowed)).precision():
        assert layer(torch.ones(1, 2)).dtype == dtype


def test_tensorboard_reads_the_curves_of_a_resumed_run(tmp_path):
    train(tiny(), tmp_path, stop_after=1)
    train(tiny(), tmp_path)
    points = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("dqn/episodes")
    history = [row for row in json.loads((tmp_path / "history.json").read_text()) if row["stage"] == "dqn"]
    assert [(point.step, point.value) for point in points] == [(row["done"], row["episodes"]) for row in history]


def test_other_settings_never_resume_a_run_and_a_finished_one_is_never_overwritten(tmp_path):
    train(tiny(), tmp_path, stop_after=1)
    with pytest.raises(InputError, match="seed is 0, not 1"):
        train(tiny("fast", "seed=1"), tmp_path)
    train(tiny(), tmp_path)
    policy = (tmp_path / "policy.safetensors").read_bytes()
    with pytest.raises(InputError, match="finished"):
        train(tiny(), tmp_path)
    assert (tmp_path / "policy.safetensors").read_bytes() == policy


@pytest.mark.parametrize("name", ["config.yaml", "curves.csv", "demo.gif", "history.json"])
def test_a_users_file_in_the_run_folder_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"would replace .*{name}"):
        train(tiny(), tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_the_command_goes_on_after_ctrl_c_and_kill(tmp_path):
    changes = [
        word for change in [*TINY_TRAINING, "dqn.steps=40000", "distillation.updates=16"] for word in ("--set", change)
    ]
    command, done = [sys.executable, "-m", "baxter_push", "train", "--out", str(tmp_path), *changes], []
    for ending in (signal.SIGINT, signal.SIGKILL):
        logs, process = len(list(tmp_path.glob("tensorboard/*"))), subprocess.Popen(command)
        while len(list(tmp_path.glob("tensorboard/*"))) == logs and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(ending)
        done.append(process.wait())
    assert done == [130, -9] and subprocess.run(command, capture_output=True, check=True).stderr.startswith(b"Resuming")
    steps = [row["done"] for row in json.loads((tmp_path / "history.json").read_text()) if row["stage"] == "dqn"]
    assert steps == sorted(set(steps)) and steps[-1] == 40000


def test_the_default_recipe_learns():
    changes = [
        "dqn.steps=250000",
        "dqn.optimiser.batch=256",
        "dqn.exploration.episodes=[50, 800]",
        "distillation.updates=300",
    ]
    recipe = Recipe(load_config(None, [*changes, "validation_episodes=50"], "fast"))
    for stage, least in zip(recipe.stages, (0.8, 0.6)):
        while stage.done < stage.total:
            recipe.advance(stage)
        assert recipe.validate(stage) > least


def test_the_default_run_reuses_the_shipped_encoder_and_says_so(tmp_path, shipped, capsys):
    usual_network = [change for change in TINY_TRAINING if not change.startswith("network")]
    train(load_config(None, usual_network, "fast"), tmp_path)
    made = Policy.load(tmp_path / "policy.safetensors")
    torch.testing.assert_close(made.network.encoder.state_dict(), shipped.network.encoder.state_dict(), rtol=0, atol=0)
    assert made.maps_table and "shipped" in capsys.readouterr().err and (tmp_path / "view.png").exists()
    assert "shipped" in json.loads((tmp_path / "score.json").read_text())["encoder_from"]


@pytest.mark.parametrize(
    ("change", "from_shipped"),
    [
        ("task.camera.field_of_view=40", True),
        ("distillation.from_shipped=false", False),
        ("network.channels=16", False),
    ],
)
def test_an_encoder_that_is_not_ready_is_trained(change, from_shipped):
    recipe = Recipe(load_config(None, [change], "fast"))
    assert (recipe.stages[-1].total, recipe.starts_from_shipped_encoder) == (4000, from_shipped)


def test_a_run_begun_with_the_keypoint_recipe_resumes_under_the_same_command(tmp_path):
    train(tiny("fast", "network.kind=keypoint", "distillation.from_shipped=false"), tmp_path, stop_after=1)
    state = load_checkpoint(tmp_path / "checkpoint.safetensors")
    saved = json.loads(state["settings"])
    del saved["distillation"]["from_shipped"], saved["distillation"]["updates_if_new"]
    del saved["practice"]["look"]["marks"], saved["practice"]["look"]["strangers"]
    save_checkpoint(tmp_path / "checkpoint.safetensors", {**state, "settings": json.dumps(saved)})
    train(tiny(), tmp_path)
    assert Policy.load(tmp_path / "policy.safetensors").info.network.kind == "keypoint"


def test_learning_from_pixels_never_leaves_maps_that_were_not_taught(shipped, rng):
    from_pixels = [change for change in TINY_TRAINING if not change.startswith("network")] + ["dqn.observe=pixels"]
    with pytest.raises(InputError, match="cannot teach a map encoder"):
        Recipe(load_config(None, [*from_pixels, "distillation.from_shipped=false"], "fast"))
    recipe = Recipe(load_config(None, [*from_pixels, "practice.look.variety=0", "dqn.updates_per_step=0.1"], "fast"))
    while recipe.stage:
        recipe.advance(recipe.stage)
    assert not torch.equal(recipe.network.encoder.mix.weight, shipped.network.encoder.mix.weight)
    world = load_config(recipe="fast").practice_world
    lessons = MapLessons(world, rng)
    appearances = draw_appearances(64, world.task, world.look, rng)
    staged = lessons.stage(draw_scenes(64, world.task, world.scenes, rng), appearances)
    exact = torch.autocast("cpu", enabled=False)
    after, before = (lessons.loss(network.encoder, staged, exact) for network in (recipe.network, shipped.network))
    assert after < 1.15 * before
    assert recipe.network.head.out.weight.any()
