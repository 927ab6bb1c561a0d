# Resume: Chinese NER, one character a token.
data:
  train: ../data/corpora/resume/train.char.bmes
  dev: ../data/corpora/resume/dev.char.bmes
  test: ../data/corpora/resume/test.char.bmes
