"""Any ONNX file with the documented signature is a policy."""

import numpy as np
import pytest
from onnx import TensorProto
from onnx_models import write_constant_model
from samples import LINE

import baxter_push as bp
from baxter_push.policy.loading import lab_of
from baxter_push.policy.policy import Policy
from baxter_push.policy.view import View

CLEAR = {**LINE, "obstacles": []}


def exported(policy, path, **changes):
    path.write_bytes(Policy(policy.network, policy.info.model_copy(update=changes)).to_onnx())
    return path


def test_our_export_scores_as_the_policy_does(shipped, tmp_path):
    ours = bp.evaluate(shipped, episodes=5)
    assert bp.evaluate(exported(shipped, tmp_path / "p.ONNX"), episodes=5) == ours and ours.scored_by == "agent"


def test_our_export_remembers_what_it_was_made_for(shipped, tmp_path):
    path = exported(shipped, tmp_path / "p.onnx", judges=False)
    assert bp.evaluate(path, episodes=1).scored_by == "referee"
    with pytest.raises(bp.InputError, match="another geometry"):
        bp.evaluate(path, bp.load_config(task={"step": 0.02}))
    path = exported(shipped, tmp_path / "q.onnx", view=View.centred(640, 480), notes={"lab": "distinct"})
    assert lab_of(path) == "distinct"
    assert bp.Agent.load(path).act(np.zeros((240, 320, 3), np.uint8)).kind == "wait"
    with pytest.raises(bp.InputError, match="its own camera"):
        bp.evaluate(path, episodes=1)


def test_a_wide_camera_is_cropped_for_it_as_for_the_policy(shipped, tmp_path, rng):
    picture = np.kron(rng.integers(0, 256, (12, 16, 3)), np.ones((40, 40, 1))).astype(np.uint8)
    theirs = bp.Agent.load(exported(shipped, tmp_path / "p.onnx"), field_of_view=43).policy
    assert np.array_equal(theirs.aligned(picture[None]), shipped.for_camera(43).aligned(picture[None]))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"shape": (1, 128, 128, 3)},
        {"shape": ("n", "h", "w", 3)},
        {"flags": {"visible": True}},
        {"save_as_external_data": True, "location": "m.onnx.data", "size_threshold": 0},
    ],
    ids=["plain", "batch of one", "any size", "visible", "weights beside it"],
)
def test_a_model_with_no_arrived_is_scored_by_the_referee(tmp_path, options):
    score = bp.evaluate(write_constant_model(tmp_path / "m.onnx", **options), scenes=[CLEAR] * 2)
    assert (score.success_rate, score.scored_by) == (1, "referee")


@pytest.mark.parametrize(
    ("flags", "outcome"), [({"arrived": True}, "missed"), ({"arrived": True, "visible": False}, "blind")]
)
def test_its_arrived_and_visible_are_obeyed(tmp_path, flags, outcome):
    score = bp.evaluate(write_constant_model(tmp_path / "m.onnx", flags=flags), episodes=2)
    assert (score.outcomes[outcome], score.scored_by) == (2, "agent")


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"name": "obs"}, "expected one input, image.*found obs"),
        ({"kind": TensorProto.FLOAT}, r"found image, tensor\(float\)"),
        ({"shape": ("n", 3, 128, 128)}, "height, width, 3"),
        ({"shape": (8, 128, 128, 3)}, r"\[8, 128"),
        ({"output": "logits"}, "named q.*logits"),
        ({"q": (0, 1, 2, 3)}, r"float \(n, 5\)"),
        ({"q": (np.nan,) * 5}, "NaN"),
    ],
)
def test_another_signature_is_refused_by_name(tmp_path, options, told):
    with pytest.raises(bp.InputError, match=told):
        bp.Agent.load(write_constant_model(tmp_path / "m.onnx", **options))


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    path = write_constant_model(tmp_path / "m.onnx")
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(bp.InputError, match="not an ONNX model"):
        bp.Agent.load(path)
