"""The collector node's jobs."""
