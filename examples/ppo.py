"""Train Stable-Baselines3's PPO on the state in the batched simulator, then score it in Gazebo.

scripts/run python examples/ppo.py [--steps N] [--episodes N]
"""

import argparse

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import baxter_push as bp

DISCOUNT = 0.85  # Under this reward, a higher one makes a quick collision cheaper than a slow start.

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--steps", type=int, default=1_000_000)
parser.add_argument("--episodes", type=int, default=50)
arguments = parser.parse_args()

config = bp.load_config(recipe="fast")  # For its reward, which follows the way round the obstacles.
envs = bp.make_sb3_env(64, seed=0, obs_type="state", config=config)
envs = VecNormalize(envs, gamma=DISCOUNT)  # Positions are in metres, where one push changes little.
model = PPO("MlpPolicy", envs, n_steps=32, batch_size=512, n_epochs=4, gamma=DISCOUNT, learning_rate=5e-4, seed=0)
model.learn(arguments.steps)

for cell in ("builtin", "gazebo"):
    successes = 0
    with gymnasium.make("BaxterPush-v0", obs_type="state", cell=cell) as env:
        for episode in range(arguments.episodes):
            state, info = env.reset(seed=1000 + episode)
            while info["outcome"] == "running":
                action, _ = model.predict(envs.normalize_obs(state), deterministic=True)
                state, _, _, _, info = env.step(action)
            if info["is_success"]:
                successes += 1
    print(f"{cell}: {successes} of {arguments.episodes} succeed, by the referee")
