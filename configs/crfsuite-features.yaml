# The feature CRF with the features and penalties that are usual with CRFsuite.
extends: conll2003.yaml
model:
  type: linear
  features:
    - bias
    - lower@-1..1
    - suffix3
    - suffix2
    - prefix3
    - is_upper@-1..1
    - is_title@-1..1
    - is_digit
train:
  l1: 0.1
  l2: 0.1
