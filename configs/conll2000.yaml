# CoNLL-2000: English chunking. The corpus has no dev set.
data:
  train: ../data/corpora/conll2000/train.txt
  test: ../data/corpora/conll2000/test.txt
