"""Paired data, view alignment and adaptation."""
