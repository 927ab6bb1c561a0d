# CoNLL-2003: English news NER.
data:
  train: ../data/corpora/conll2003/eng.train
  dev: ../data/corpora/conll2003/eng.testa
  test: ../data/corpora/conll2003/eng.testb
