"""Scores and corpus checks."""
