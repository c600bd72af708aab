"""The built-in simulator: batched pushing physics, the renderer and Gymnasium."""
