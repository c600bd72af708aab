"""Push a cube round obstacles with a Baxter arm, from pictures alone.

Importing this package registers ``BaxterPush-v0`` with Gymnasium. Each name below is loaded when it is first used.
"""

import importlib
import importlib.util
import pkgutil
from typing import TYPE_CHECKING, Any, List

__version__ = "0.2.0"

if TYPE_CHECKING:
    from baxter_push.agent.agent import Agent
    from baxter_push.agent.moves import Goal, Move
    from baxter_push.config import Config, load_config
    from baxter_push.envs.sb3 import make_sb3_env
    from baxter_push.errors import BaxterPushError, CellError, InputError
    from baxter_push.evaluation.evaluating import evaluate
    from baxter_push.evaluation.scores import Score
    from baxter_push.learning.training import train
    from baxter_push.sim_to_real.transferring import transfer

__all__ = [
    "Agent",
    "BaxterPushError",
    "CellError",
    "Config",
    "Goal",
    "InputError",
    "Move",
    "Score",
    "evaluate",
    "load_config",
    "make_sb3_env",
    "train",
    "transfer",
]

_MODULES = {
    "Agent": "agent.agent",
    "BaxterPushError": "errors",
    "CellError": "errors",
    "Config": "config",
    "Goal": "agent.moves",
    "InputError": "errors",
    "Move": "agent.moves",
    "Score": "evaluation.scores",
    "evaluate": "evaluation.evaluating",
    "load_config": "config",
    "make_sb3_env": "envs.sb3",
    "train": "learning.training",
    "transfer": "sim_to_real.transferring",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(f"{__name__}.{_MODULES[name]}")
    return getattr(module, name)


def __dir__() -> List[str]:
    return [*__all__, "__version__"]


# Catkin generates msg/ and srv/ in another folder, which a worker process may find second.
__path__ = pkgutil.extend_path(__path__, __name__)

# ROS's own tools import this package for its messages, under a Python that has none of our libraries.
if importlib.util.find_spec("gymnasium"):
    import gymnasium

    gymnasium.register(
        id="BaxterPush-v0",
        entry_point="baxter_push.envs.gym_env:PushEnv",
        vector_entry_point="baxter_push.envs.gym_vector_env:PushVectorEnv",
    )
