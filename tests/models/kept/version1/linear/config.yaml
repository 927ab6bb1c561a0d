data:
  train:
  - train.conll
model:
  type: linear
  head: crf
  features:
  - bias
  - folded
  - shape@-1..1
  - shape@-1 & suffix2
  min_count: 1
  end_scores: true
train:
  seed: 1
  epochs: 25
  l1: 0.05
  l2: 0.1
  tolerance: 0.0001
output: linear
