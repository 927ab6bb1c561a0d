# The small English NER sample that comes with the repository.
data:
  train: ../data/sample/train.conll
  dev: ../data/sample/dev.conll
  test: ../data/sample/test.conll
