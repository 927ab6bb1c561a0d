extends: wnut17.yaml
model:
  encoder: transformer
  pretrained: FacebookAI/roberta-base
