# The loaded dice as a CRF. `make dice` simulates the rolls, trains, and shows what was learned.
data:
  train: ../data/dice/train.conll
  dev: ../data/dice/dev.conll
model:
  type: linear
  features: [word]
  end_scores: false
  # Given, and so frozen: log P(face | die). Only the start and transition scores are learned.
  weights:
    word=1: &low {fair: -1.791759, loaded: -3.218876}  # 1/6, 0.04
    word=2: *low
    word=3: *low
    word=4: *low
    word=5: *low
    word=6: {fair: -1.791759, loaded: -0.223144}  # 1/6, 0.8
train:
  l1: 0
  l2: 0
