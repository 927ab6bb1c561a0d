# Train conll2003-transformer.yaml first, from the top of the repository.
extends: conll2003-vectors.yaml
data:
  unlabelled:  # only their tokens are used
    - ../data/corpora/conll2000/train.txt
    - ../data/corpora/ud-english-ewt/en_ewt-ud-train.conllu
train:
  teacher: ../runs/conll2003-transformer
  epochs: 30  # with a teacher, dev rises for longer
