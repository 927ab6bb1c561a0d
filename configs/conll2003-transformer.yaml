extends: conll2003.yaml
model:
  encoder: transformer
  pretrained: FacebookAI/roberta-base
  context: 32
