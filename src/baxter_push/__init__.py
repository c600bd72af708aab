"""Push a cube round obstacles with a Baxter arm, from pictures alone."""

import gymnasium

gymnasium.register(
    id="BaxterPush-v0",
    entry_point="baxter_push.sim.gym_env:PushEnv",
    vector_entry_point="baxter_push.sim.gym_env:PushVectorEnv",
)
