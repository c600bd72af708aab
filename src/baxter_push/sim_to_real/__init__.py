"""Carrying a policy from the simulator to a real camera: paired data, view alignment and adaptation."""

METHODS = ("align", "ldn", "afe", "aaf", "finetune")  # The first is ours; the others are the paper's.
