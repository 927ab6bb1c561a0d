# NCBI Disease: disease names in biomedical abstracts.
data:
  train: ../data/corpora/ncbi-disease/train.iob.tsv
  dev: ../data/corpora/ncbi-disease/devel.iob.tsv
  test: ../data/corpora/ncbi-disease/test.iob.tsv
