"""Drive another arm or simulator from the agent, with no ROS.

    python examples/other_arm.py

Put your own in place of ToyTable. It needs a camera, the tool's position, and a way to move the tool.
"""

import math

from toy_table import ToyTable

import baxter_push as bp

STEP = 0.01  # Metres.
DIRECTIONS = (180, 135, 90, 45, 0)  # Of each action, in degrees from +x.
MOST_PICTURES = 150

table = ToyTable()
agent = bp.Agent.load()
agent.reset()
for _ in range(MOST_PICTURES):
    x, y = table.tool
    move = agent.act(table.picture(), tool=(x, y, 0.0))
    if move.kind == "push":
        angle = math.radians(DIRECTIONS[move.action])
        table.move_tool(STEP * math.cos(angle), STEP * math.sin(angle))
    elif move.kind != "wait":
        break
print(f"{move.kind}: {move.reason}")
print(f"the cube is {1000 * math.dist(table.cube, table.target):.0f} mm from the target")
print("the obstacle was touched" if table.touched else "the obstacle was not touched")
