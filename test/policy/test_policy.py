from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import pytest
import torch
from samples import scene

from baxter_push import evaluate
from baxter_push.errors import InputError
from baxter_push.evaluation.scenes import scoring_scenes
from baxter_push.policy.architecture import Architecture
from baxter_push.policy.description import PROBES, describe
from baxter_push.policy.networks import PixelNetwork
from baxter_push.policy.policy import SHIPPED, Policy
from baxter_push.policy.tensor_files import write_tensors
from baxter_push.sim.appearance import draw_appearances, plain_appearance
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import FULL_RANDOMISATION, Randomisation


def pictures_of(task, scenes):
    return Renderer(task).render(scenes, plain_appearance(task))


def test_the_description_by_hand(task):
    description = describe(scene(tool=[0, 0.2], obstacles=[[0, 0.255, 0]]), task)[0]
    closeness = {(round(1000 * x), round(1000 * y)): value for (x, y), value in zip(PROBES, description[6:])}
    assert description[:6] == pytest.approx([0, 0.2, 0, 0.1, 0, 0.4])
    assert [closeness[at] for at in ((0, -18), (0, 0), (0, 17), (64, 60))] == pytest.approx(
        [0, 0.5, 32 / 30, 0.7], abs=1e-4
    )


@pytest.mark.parametrize("kind", ["paper", "strided"])
def test_the_papers_network_has_six_convolutions_and_four_pools(task, kind):
    network = PixelNetwork(task, Architecture(kind=kind))
    kinds = [type(layer) for layer in network.convolutions.modules()]
    assert (kinds.count(torch.nn.Conv2d), kinds.count(torch.nn.MaxPool2d)) == (6, 4)
    assert network.feature_maps(torch.from_numpy(pictures_of(task, scene()))).shape == (1, 64, 4, 4)


def test_a_version_1_policy_of_the_paper_kind_gives_the_same_values(task):
    policy = Policy.load(Path(__file__).with_name("paper-kind-1.safetensors"), task)
    assert policy.q_values(pictures_of(task, scene()))[0] == pytest.approx(
        [0.1177, -0.23307, 0.20203, -0.27739, 0.70066], abs=1e-4
    )


@pytest.mark.parametrize("look", [Randomisation(), FULL_RANDOMISATION], ids=["plain", "random"])
def test_the_shipped_policy_does_the_task(shipped, config, look):
    score = evaluate(shipped, config.model_copy(update={"look": look, "seed": 7}), episodes=100, referee=True)
    assert score.success_rate >= 0.97 and score.mean_actions <= 48 and SHIPPED.stat().st_size < 3e6


def test_it_tells_arrival(shipped, task):
    for apart, arrived in ((0.0, True), (0.012, True), (0.021, False), (0.1, False)):
        picture = pictures_of(task, scene(tool=[0, 0.4 - apart], object=[0, 0.4 - apart, 0]))[0]
        assert shipped.decide(picture)[2:4] == (arrived, True)


def test_it_tells_when_it_cannot_make_out_the_scene(shipped, task, rng):
    missing = pictures_of(task, np.concatenate([scene(object=[2, 0, 0]), scene(target=[2, 0]), scene(tool=[2, 0])]))
    blank = [np.full((128, 128, 3), level, np.uint8) for level in (0, 128, 255)]
    noise = rng.integers(0, 256, (128, 128, 3), np.uint8)
    assert not any(shipped.decide(picture).visible for picture in [*missing, *blank, noise])


def test_the_export_is_the_policy(shipped, config, rng):
    looks = draw_appearances(9, config.task, FULL_RANDOMISATION, rng)
    pictures = Renderer(config.task).render(scoring_scenes(9, config.world, 0), looks)
    session = onnxruntime.InferenceSession(shipped.to_onnx())
    assert [(put.name, put.type, put.shape[1:]) for put in session.get_inputs()] == [
        ("image", "tensor(uint8)", [128, 128, 3])
    ]
    assert session.run(["q"], {"image": pictures})[0] == pytest.approx(shipped.q_values(pictures), abs=1e-3)


def test_a_larger_picture_is_cropped_to_its_middle_square(shipped, task):
    picture = pictures_of(task, scene())[0]
    wide = cv2.copyMakeBorder(picture.repeat(3, axis=0).repeat(3, axis=1), 0, 0, 64, 64, cv2.BORDER_CONSTANT)
    assert shipped.decide(wide).q == pytest.approx(shipped.decide(picture).q, abs=1e-3)
    with pytest.raises(InputError, match="RGB uint8"):
        shipped.decide(picture / 255)


def test_another_geometry_is_refused_by_name(task):
    with pytest.raises(InputError, match=r"task\.fork\.reach is 0\.015, not 0\.02"):
        Policy.load(SHIPPED, task.overlaid({"fork": {"reach": 0.02}}))


def test_bad_files_are_refused(shipped, tmp_path):
    path = tmp_path / "policy.safetensors"
    header = shipped.info.model_dump(mode="json")
    weights = shipped.network.state_dict()
    makers = {
        "cut short": lambda: path.write_bytes(SHIPPED.read_bytes()[:-100]),
        "not a baxter_push policy": lambda: torch.save(weights, path),
        "format version is 3": lambda: write_tensors(path, "policy", 3, header, weights),
        "found a checkpoint": lambda: write_tensors(path, "checkpoint", 1, header, weights),
        "do not fit": lambda: write_tensors(path, "policy", 1, header, {}),
        "NaN": lambda: write_tensors(path, "policy", 1, header, {k: v * np.nan for k, v in weights.items()}),
    }
    for told, make in makers.items():
        make()
        with pytest.raises(InputError, match=told):
            Policy.load(path)


def test_an_empty_fork_over_the_target_is_never_an_arrival(shipped, task, rng):
    places = rng.uniform((-0.08, 0.38), (0.08, 0.42), (60, 2))
    scenes = np.concatenate([scene(tool=[x, y - 0.01], object=[2, 0, 0], target=[x, y]) for x, y in places.tolist()])
    appearances = draw_appearances(len(scenes), task, Randomisation(variety=0.5), rng)
    appearances["table_colour"] = (0.72, 0.58, 0.42)
    assert not any(decision.arrived for decision in shipped.decide_batch(Renderer(task).render(scenes, appearances)))
