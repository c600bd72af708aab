"""Replay, exploration, Q-learning, distillation and checkpoints."""
