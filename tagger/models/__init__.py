"""Trained models: sentences in, a chain out. And the folder that holds one."""
