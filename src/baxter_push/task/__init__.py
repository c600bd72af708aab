"""The task: geometry, scenes, actions, outcomes and reward."""
