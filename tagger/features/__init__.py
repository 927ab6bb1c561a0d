"""Sentences to arrays."""
