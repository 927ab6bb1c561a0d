extends: ewt.yaml
model:
  vectors:
    - ../data/vectors/en_core_web_lg.bin  # data/README.md says how to get it
    - hf:google-bert/bert-base-uncased
    - hf:FacebookAI/roberta-base
