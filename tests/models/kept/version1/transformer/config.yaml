data:
  train:
  - train.conll
  dev:
  - dev.conll
model:
  type: neural
  pretrained: bert
  encoder: transformer
  head: crf
  context: 2
train:
  seed: 1
  epochs: 12
  patience: 6
  lr: 0.005
  batch_tokens: 70
  dropout: 0.1
  outside_bias: 0.0
output: transformer
