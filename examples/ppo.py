"""Train Stable-Baselines3's PPO on the state in the batched simulator, then score it in Gazebo.

scripts/run python examples/ppo.py [--steps N] [--episodes N]
"""

import argparse

import gymnasium
from stable_baselines3 import PPO

import baxter_push as bp

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--steps", type=int, default=1_000_000)
parser.add_argument("--episodes", type=int, default=50)
arguments = parser.parse_args()

config = bp.load_config(recipe="fast")  # For its reward, which follows the way round the obstacles.
envs = bp.make_sb3_env(64, seed=0, obs_type="state", config=config)
model = PPO("MlpPolicy", envs, n_steps=32, batch_size=512, n_epochs=4, gamma=0.9, learning_rate=1e-3, seed=0)
model.learn(arguments.steps)

for cell in ("builtin", "gazebo"):
    successes = 0
    with gymnasium.make("BaxterPush-v0", obs_type="state", cell=cell) as env:
        for episode in range(arguments.episodes):
            state, info = env.reset(seed=1000 + episode)
            while info["outcome"] == "running":
                action, _ = model.predict(state, deterministic=True)
                state, _, _, _, info = env.step(action)
            if info["is_success"]:
                successes += 1
    print(f"{cell}: {successes} of {arguments.episodes} succeed, by the referee")
