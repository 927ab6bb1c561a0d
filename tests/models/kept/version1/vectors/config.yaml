data:
  train:
  - train.conll
model:
  type: neural
  encoder: bilstm
  head: crf
  vectors:
  - v.txt
  context: 0
  word_size: 4
  character_filters: 4
  units: 4
train:
  seed: 1
  epochs: 25
  patience: 12
  lr: 0.03
  batch_tokens: 66
  dropout: 0.5
  swap_mentions: 0.3
output: vectors
