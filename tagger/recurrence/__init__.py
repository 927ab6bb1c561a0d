"""The LSTM recurrence over ragged batches, on NumPy arrays. Training and tagging share it."""
