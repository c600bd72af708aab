"""Scores, trials and recordings."""
