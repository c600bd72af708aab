"""The shipped agent with no referee, where the table and the camera are not as they should be."""

import numpy as np
import pytest
from samples import LINE, scene

import baxter_push as bp
from baxter_push.agent.agent import PATIENCE_WITH_PEOPLE
from baxter_push.policy.policy import Policy
from baxter_push.shipped import NAMED_POLICIES
from baxter_push.sim.appearance import plain_appearance, set_projection
from baxter_push.sim.overhead import draw_hands
from baxter_push.sim.physics import Pusher
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.room import BAD_PICTURES
from baxter_push.sim.settings import Physics
from baxter_push.task.camera import projection_of
from baxter_push.task.scene import distractors_of, object_of, obstacles_of, tool_poses, xy

BLOCKED = {"object": [0.03, 0.1, 0], "obstacles": [[0.01, 0.24, 0.3], [-0.09, 0.28, 0.0]]}
WALL = [[x, 0.25, 0] for x in (-0.15, -0.05, 0.05, 0.15)]


class Table:
    """One episode, which a test can meddle with between pictures."""

    def __init__(self, policy, **changes):
        self.task = policy.geometry
        self.agent = bp.Agent(policy)
        self.scenes = scene(**changes)
        self.appearance = plain_appearance(self.task)
        self.spoil = lambda picture: picture
        self.touched = False
        self.pushes = 0
        self._renderer = Renderer(self.task, textured=False)
        self._pusher = Pusher(self.task, Physics())

    def ask(self):
        (picture,) = self._renderer.render(self.scenes, self.appearance)
        return self.agent.act(self.spoil(picture), tool_poses(self.scenes)[0])

    def push(self, action):
        self.touched |= bool(self._pusher.push(self.scenes, self.task.moves[[action]])[0])
        self.pushes += 1

    def play(self, pictures=500):
        for _ in range(pictures):
            move = self.ask()
            if move.kind in ("done", "give_up"):
                break
            if move.kind == "push":
                self.push(move.action)
        return move

    def hold_hand(self, x, y):
        rng = np.random.default_rng(1)
        self.appearance["overhead"] = draw_hands(np.array([[x, y]]), np.array([0.3]), self.task, rng)

    def withdraw(self):
        self.appearance["overhead"]["layer"] = 0


@pytest.mark.parametrize("colour", [(0.95, 0.95, 0.95), (0.04, 0.04, 0.04), (0.4, 0.4, 0.4), (0.7, 0.5, 0.3)])
def test_it_goes_round_obstacles_of_any_colour(shipped, colour):
    table = Table(shipped, **BLOCKED)
    table.appearance["obstacle_colours"] = colour
    assert table.play().kind == "done" and not table.touched


@pytest.mark.parametrize("condition", ["strangers", "hand", "hidden", "marked"])
def test_it_finishes_in_a_real_room(condition):
    score = bp.evaluate(config=bp.load_config(room={"condition": condition}), scenes="obstacles-2", episodes=10)
    assert score.success_rate >= 0.9 and score.harm_rate == 0 and score.false_claims == 0


@pytest.mark.parametrize("after", [0, 9])
def test_it_makes_no_move_while_a_hand_shows_and_then_finishes(shipped, after):
    table = Table(shipped, **BLOCKED)
    if after:
        table.play(after)
    for x in (0.12, 0.08, 0.04, 0.04, 0.04, 0.1):
        table.hold_hand(x, 0.33)
        assert table.ask().kind == "wait"
    table.withdraw()
    assert table.play().kind == "done" and not table.touched


def test_it_gives_up_on_a_hand_that_stays(shipped):
    table = Table(shipped, **BLOCKED)
    table.play(5)
    table.hold_hand(0.0, 0.33)
    assert {table.ask().kind for _ in range(PATIENCE_WITH_PEOPLE)} == {"wait"}
    assert table.ask().outcome == "obstructed"


@pytest.mark.parametrize("policy", [None, NAMED_POLICIES["paper"]])
def test_it_waits_while_anything_moves_even_with_a_policy_that_has_no_maps(policy):
    table = Table(Policy.load(policy), obstacles=[[-0.12, 0.33, 0]])
    table.play(3)
    rolling = obstacles_of(table.scenes[0])
    for x in (-0.08, -0.07, -0.06, -0.05):
        rolling["x"] = x
        assert "moving" in table.ask().reason
    assert table.ask().kind == "push"


@pytest.mark.parametrize("policy", [None, NAMED_POLICIES["paper"]])
def test_it_waits_for_a_sheet_that_covers_half_the_picture(policy):
    table = Table(Policy.load(policy), **BLOCKED)
    table.play(3)
    table.spoil = lambda picture: np.concatenate([picture[:48], picture[48:104] // 8, picture[104:]])
    assert {table.ask().outcome for _ in range(20)} == {"obstructed"}


def test_it_believes_what_it_sees_once_a_hand_has_moved_an_obstacle(shipped):
    table = Table(shipped, obstacles=[[0.12, 0.3, 0]])
    table.play(8)
    table.hold_hand(0.05, 0.3)
    table.ask()
    table.withdraw()
    obstacles_of(table.scenes[0])["x"] = 0
    assert table.play().kind == "done" and not table.touched


@pytest.mark.parametrize("fault", BAD_PICTURES)
def test_a_bad_picture_ends_in_success_or_a_reason(shipped, fault):
    table = Table(shipped, **BLOCKED)
    table.spoil = BAD_PICTURES[fault]
    move = table.play()
    assert not table.touched
    if move.kind == "done":
        assert np.linalg.norm(xy(object_of(table.scenes)) - LINE["target"]) < 0.02
    else:
        assert move.outcome in ("blind", "camera_wrong") and table.pushes < 5


def test_it_names_swapped_colours_before_it_moves(shipped):
    table = Table(shipped, **BLOCKED)
    table.spoil = BAD_PICTURES["red and blue swapped"]
    assert "red and blue" in table.ask().reason


def test_it_notices_a_camera_that_is_knocked(shipped):
    table = Table(shipped, **BLOCKED)
    table.play(6)
    table.spoil = lambda picture: np.roll(picture, 7, axis=1)
    move = table.play()
    assert (move.outcome, table.pushes) == ("camera_wrong", 6)


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"obstacles": WALL}, "no gap"),
        ({"tool": [0, 0.25], "object": [0.09, 0.17, 0]}, "behind the fork"),
        ({"tool": [0, 0.3], "object": [0, 0.3, 0], "target": [0.09, 0.2]}, "behind the cube"),
    ],
)
def test_it_says_before_moving_that_the_target_cannot_be_reached(shipped, changes, why):
    table = Table(shipped, **changes)
    move = table.play(2)
    assert (move.kind, move.outcome, table.pushes) == ("give_up", "unreachable", 0)
    assert why in move.reason


@pytest.mark.parametrize("side", [-1, 1])
def test_it_threads_a_gap_through_a_camera_that_stands_to_one_side(shipped, task, side):
    table = Table(shipped, obstacles=[[x, 0.25, 0] for x in (-0.14, -0.061, 0.061, 0.14)])
    moved = task.camera.model_copy(update={"position": (side * 0.08, 0.75, 0.75)})
    set_projection(table.appearance, projection_of(moved))
    assert table.play().kind == "done" and not table.touched


def test_it_reports_an_obstacle_that_it_has_shoved(shipped):
    table = Table(shipped, tool=[0, 0.15], object=[0, 0.15, 0], obstacles=[[0.062, 0.15, 0]])
    assert table.ask().kind == "push"
    table.push(4)  # The arm goes right, whatever it was told, and takes the obstacle with it.
    obstacles_of(table.scenes[0])["x"] += 0.007
    assert table.play(3).outcome == "collision"


def test_it_does_not_say_done_for_a_cube_that_it_cannot_see(shipped):
    table = Table(shipped, tool=[0, 0.36], object=[0, 0.36, 0])
    table.play(1)
    object_of(table.scenes)["x"] = 5
    assert table.play().outcome == "blind"


def test_a_picture_of_a_block_is_crossed_once_the_empty_table_has_been_shown_and_a_block_on_it_is_not(shipped):
    def painted(picture):
        return np.where(is_paint & (picture == bare).all(axis=2, keepdims=True), with_wall, picture)

    table = Table(shipped, tool=[0, -0.3], object=[1, 0, 0], obstacles=WALL)
    (with_wall,) = Renderer(table.task).render(table.scenes, table.appearance)
    (bare,) = Renderer(table.task).render(scene(tool=[0, -0.3], object=[1, 0, 0]), table.appearance)
    is_paint = with_wall != bare
    outcomes = []
    for shown, obstacles in ((False, []), (True, []), (True, [[x, 0.25, 0.6] for x, _, _ in WALL])):
        table = Table(shipped, obstacles=obstacles)
        table.appearance["shadow"] = 0
        table.spoil = painted
        if shown:
            table.agent.show_empty_table(with_wall)
            table.agent.reset()
        outcomes.append(table.play(2).kind)
    assert outcomes == ["give_up", "push", "give_up"]


@pytest.mark.parametrize(("policy", "why"), [(None, "shows the cube"), ("paper", "does not map")])
def test_an_empty_table_that_cannot_be_used_is_refused(task, policy, why):
    (picture,) = Renderer(task).render(scene(), plain_appearance(task))
    with pytest.raises(bp.InputError, match=why):
        bp.Agent.load(policy).show_empty_table(picture)


def test_any_palette_needs_no_training():
    config = bp.load_config(palette={"object": "yellow", "target": "#c020c0", "obstacles": ["black", "white"]})
    assert bp.evaluate(config=config, scenes="obstacles-2", episodes=10).success_rate == 1


def test_a_policy_with_no_maps_refuses_another_palette():
    with pytest.raises(bp.InputError, match=r"palette\.object"):
        bp.Agent.load("paper", palette={"object": "purple"})


def test_a_policy_with_no_maps_is_kept_on_the_surface(task):
    table = Table(Policy.load(NAMED_POLICIES["paper"]), tool=[0.145, 0.3], object=[0.145, 0.3, 0], target=[0.19, 0.3])
    for _ in range(30):
        table.play(1)
        assert task.on_surface(xy(table.scenes["tool"]))
    assert table.pushes


def test_a_distractor_is_gone_round_where_there_is_room_and_pushed_aside_where_there_is_none(shipped):
    for obstacles, is_pushed in (([], False), ([[x, 0.25, 0] for x in (-0.14, -0.08, 0.08, 0.14)], True)):
        table = Table(shipped, obstacles=obstacles, distractors=[[0, 0.25, 0]])
        assert table.play().kind == "done" and not table.touched
        assert (distractors_of(table.scenes[0])["y"][0] > 0.251) == is_pushed


def test_a_long_wait_for_a_hand_leaves_it_patient_with_a_dark_picture(shipped):
    table = Table(shipped, **BLOCKED)
    table.play(5)
    table.hold_hand(0.0, 0.33)
    table.play(120)
    table.withdraw()
    table.spoil = np.zeros_like
    assert {table.ask().kind for _ in range(100)} == {"wait"}
    table.spoil = np.copy
    assert table.play().kind == "done" and not table.touched
