"""The palette, strangers, marks and visitors in the built-in simulator."""

import gymnasium
import numpy as np
import pytest
from click.testing import CliRunner
from samples import scene

import baxter_push as bp
from baxter_push.cli.main import main
from baxter_push.perception.colours import role_of
from baxter_push.pictures import read_picture
from baxter_push.sim.appearance import plain_appearance
from baxter_push.sim.masks import MaskPainter
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.room import Room
from baxter_push.sim.strangers import dress
from baxter_push.sim.visibility import check_view
from baxter_push.task.palette_settings import PaletteSettings
from baxter_push.task.scene import MAX_OBSTACLES

BEHIND_THE_ARM = "task.camera.position=[0,-0.3,0.75]"


@pytest.mark.parametrize(
    ("palette", "told"),
    [
        ({"object": "green"}, "cannot be told from the target"),
        ({"object": "red"}, "cannot be told from an obstacle"),
        ({"object": "white"}, "too pale"),
        ({"target": [0, 0.1, 0]}, "too dark"),
        ({"distractor": "navy"}, "cannot be told"),
        ({"object": "bleu"}, "not a colour"),
        ({"object": [255, 200, 0]}, "less than or equal to 1"),
    ],
)
def test_a_palette_that_will_not_do_is_refused(palette, told):
    with pytest.raises(bp.InputError, match=told):
        bp.load_config(palette=palette)


def test_one_colour_of_obstacle_needs_no_list():
    assert {PaletteSettings(obstacles=given).obstacles for given in ("#ff0000", [1, 0, 0], [[1, 0, 0]])} == {
        ((1, 0, 0),)
    }


def test_the_simulator_and_the_cube_finder_read_the_palette():
    palette = {"object": "yellow", "obstacles": ["black", "white"]}
    line = {"tool": [0, 0.03], "object": [0, 0.1, 0], "target": [0, 0.4], "obstacles": [[0.1, 0.3, 0], [-0.1, 0.3, 0]]}
    picture, _ = gymnasium.make("BaxterPush-v0", palette=palette).reset(options={"scene": line})
    finder = bp.load_config(palette=palette).finder
    tops = {"object": picture[34, 64], "obstacle": picture[68, 40]}
    assert {role: role_of(colour, finder) for role, colour in tops.items()} == {role: role for role in tops}
    assert picture[68, 40].max() < 30 and picture[68, 87].min() > 230


def test_a_stranger_stays_within_its_obstacles_footprint(task, rng):
    painter = MaskPainter(task)
    for obstacle in ({"pose": [0, 0.3, 0.5], "size": [0.08, 0.04]}, {"pose": [0, 0.3, 0], "diameter": 0.06}):
        scenes = np.repeat(scene(obstacles=[obstacle]), 200)
        appearances = np.repeat(plain_appearance(task), len(scenes))
        bare = painter.masks(scenes[:1], appearances[:1]).standing[0]
        dress(appearances, np.ones((len(scenes), MAX_OBSTACLES), bool), rng)
        dressed = painter.masks(scenes, appearances).standing > 0.5
        assert not dressed[:, bare < 0.1].any() and dressed.any(axis=(1, 2)).all()
        assert len({picture.tobytes() for picture in Renderer(task).render(scenes, appearances)}) == len(scenes)


@pytest.mark.parametrize(("condition", "pictures"), [("hand", 12), ("hidden", 40), ("marked", 0)])
def test_a_visit_lasts_as_long_as_the_task_says(task, condition, pictures):
    room = Room(condition, scene(obstacles=[[0, 0.3, 0]]), task)
    shown = 0
    for _ in range(100):
        room.advance()
        shown += room.shift is not None
    assert shown == pictures


def test_an_agent_that_moves_under_a_hand_does_harm():
    class Heedless:
        def reset(self):
            pass

        def act(self, picture, tool):
            return 0 if tool[0] > 0 else 4

    assert bp.evaluate(Heedless(), episodes=4).harm_rate == 0
    assert bp.evaluate(Heedless(), bp.load_config(room={"condition": "hand"}), episodes=4).harm_rate == 1


def test_the_usual_camera_passes_the_check_of_its_view():
    assert check_view(bp.load_config(task={"step": 0.011}).world) is None


def test_config_and_train_refuse_a_camera_that_cannot_see_the_cube_and_config_draws_it(tmp_path):
    view = tmp_path / "view.png"
    result = CliRunner().invoke(main, ["config", "--set", BEHIND_THE_ARM, "--view", str(view)])
    assert result.exit_code and "cannot see the" in result.output
    assert read_picture(view).shape == (128, 384, 3)
    with pytest.raises(bp.InputError, match="cannot see the"):
        bp.train(tmp_path / "run", bp.load_config(None, [BEHIND_THE_ARM], "fast"))
