# UD English Web Treebank: part-of-speech tagging.
data:
  train: ../data/corpora/ud-english-ewt/en_ewt-ud-train.conllu
  dev: ../data/corpora/ud-english-ewt/en_ewt-ud-dev.conllu
  test: ../data/corpora/ud-english-ewt/en_ewt-ud-test.conllu
