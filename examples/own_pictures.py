"""Score a policy on your own pictures, before it moves anything.

    python examples/own_pictures.py PICTURE... [--policy FILE] [--field-of-view DEGREES]

Take them from the task's camera position, each with the fork, the blue cube and the green square in view.
"""

import argparse

import numpy as np
from PIL import Image

import baxter_push as bp

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("pictures", nargs="+")
parser.add_argument("--policy", help="A policy file or an ONNX file; the shipped policy if not given.")
parser.add_argument("--field-of-view", type=float, help="Over the pictures' height, if it is more than 36 degrees.")
arguments = parser.parse_args()

agent = bp.Agent.load(arguments.policy, field_of_view=arguments.field_of_view)
made_out = 0
for name in arguments.pictures:
    picture = np.array(Image.open(name).convert("RGB"))
    agent.reset()
    move = agent.act(picture)
    if move.kind == "push":
        print(f"{name}: push {move.action}, with Q-values {np.round(move.q, 2)}")
    else:
        print(f"{name}: {move.kind}, {move.reason}")
    if move.kind in ("push", "done"):
        made_out += 1
print(f"made out {made_out} of {len(arguments.pictures)} pictures")
