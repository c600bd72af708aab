"""The paper's experiments, each redrawn from our own measurements."""
