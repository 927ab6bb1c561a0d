# WNUT 2017: English NER on social media.
data:
  train: ../data/corpora/wnut17/wnut17train.conll
  dev: ../data/corpora/wnut17/emerging.dev.conll
  test: ../data/corpora/wnut17/emerging.test.annotated
