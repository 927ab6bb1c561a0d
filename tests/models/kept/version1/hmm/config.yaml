data:
  train:
  - train.conll
model:
  type: hmm
  smoothing: 0.2
train:
  seed: 1
  epochs: 25
  tolerance: 0.0001
  restarts: 1
output: hmm
