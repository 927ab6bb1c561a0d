# Universal NER, Chinese GSDSimp: Chinese NER, one word a token.
data:
  train: ../data/corpora/uner-chinese-gsdsimp/zh_gsdsimp-ud-train.iob2
  dev: ../data/corpora/uner-chinese-gsdsimp/zh_gsdsimp-ud-dev.iob2
  test: ../data/corpora/uner-chinese-gsdsimp/zh_gsdsimp-ud-test.iob2
