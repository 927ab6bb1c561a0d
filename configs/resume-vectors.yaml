extends: resume.yaml
model:
  vectors: hf:google-bert/bert-base-chinese
