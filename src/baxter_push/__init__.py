"""Push a cube round obstacles with a Baxter arm, from pictures alone."""

import importlib.util
import pkgutil

# Catkin generates msg/ and srv/ in another folder, which a worker process may find second.
__path__ = pkgutil.extend_path(__path__, __name__)

# ROS's own tools import this package for its messages, under a Python that has none of our libraries.
if importlib.util.find_spec("gymnasium"):
    import gymnasium

    gymnasium.register(
        id="BaxterPush-v0",
        entry_point="baxter_push.envs.gym_env:PushEnv",
        vector_entry_point="baxter_push.envs.gym_env:PushVectorEnv",
    )
