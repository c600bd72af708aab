import pytest

from baxter_push.config import Config, load_config, recipe_names
from baxter_push.errors import InputError

CLEAN = "dqn:\n  optimiser: {rate: 0.0002}\n  steps: 100000\n"


def loaded(tmp_path, content):
    (tmp_path / "my é.YAML").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(tmp_path / "my é.YAML")


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        "\n# note\n" + CLEAN + "\n\nlook:\n",
        CLEAN.replace("0.0002", "2e-4").replace("100000", "1e5"),
    ],
)
def test_files_as_people_save_them(tmp_path, variant):
    assert loaded(tmp_path, variant) == load_config(None, ["dqn.optimiser.rate=0.0002", "dqn.steps=100000"])


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("dqn: {stpes: 5}", "dqn: unknown key 'stpes'; did you mean 'steps'"),
        ("move_noise: 0.002", "did you mean 'physics.move_noise'"),
        ("task: {cube: 4}", "task.cube: 4 is too large for a length in metres"),
        ("task: {step: 1}", "is it in cm"),
        ("physics: {move_noise: .nan}", "physics.move_noise"),
        ("scenes: {obstacles: [2, 9]}", "at most 8"),
        ("scenes: {obstacle_x: [0.1, -0.1]}", "expected .low, high."),
        ("practice: {look: {varity: 1}}", "did you mean 'variety'"),
        ("task: {fork: {height: [-0.01, 0.03]}}", "fork.height must start"),
        ("task: {camera: {position: [0, 0.75, -0.75]}}", "camera.position must be above"),
        ("robot: {held_joint: left_e9}", "held_joint is 'left_e9'"),
        ("perception: {colours: {objekt: [0, 0, 1]}}", "did you mean 'object'"),
        ("seed: 1\nseed: 2", "duplicate key"),
        ("seed: !!python/object/apply:os.getpid []", "not valid YAML"),
        ("- 1", "expected 'key: value'"),
        ("seed: 1".encode("utf-16"), "UTF-8"),
        ("", "empty"),
    ],
)
def test_mistakes_are_named(tmp_path, content, told):
    with pytest.raises(InputError, match=told):
        loaded(tmp_path, content)


@pytest.mark.parametrize("recipe", recipe_names())
@pytest.mark.parametrize("in_cell", [False, True])
def test_no_recipe_eases_the_task_that_it_is_scored_on(tmp_path, recipe, in_cell):
    config = load_config(recipe=recipe, in_cell=in_cell)
    assert config.world.model_copy(update={"reward": Config().reward}) == Config().world
    assert config.dqn.curation.enabled and config.dqn.exploration.field
    assert loaded(tmp_path, config.to_yaml()).to_yaml() == config.to_yaml()


def test_table_1_is_kept_as_printed():
    config = load_config(recipe="table1")
    dqn, reward = config.dqn, config.reward
    assert (dqn.optimiser.rate, dqn.target_rate, dqn.replay, dqn.discount) == (1e-4, 1e-3, 200_000, 0.99)
    assert (reward.tool, reward.target, reward.success, reward.failure, reward.route) == (0.1, 0.2, 1, 1, 0)
    assert (dqn.curation.balance, dqn.exploration.episodes, config.rules.max_actions) == ((0.3, 0.7), (200, 5000), 150)
    assert (dqn.observe, dqn.return_steps, dqn.optimiser.batch, dqn.steps) == ("pixels", 1, 32, 600_000)
