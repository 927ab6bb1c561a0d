# SkillSpan: skills in job adverts. The files have two sets of tags, so one is named.
data:
  train: ../data/corpora/skillspan/train.json
  dev: ../data/corpora/skillspan/dev.json
  test: ../data/corpora/skillspan/test.json
  tag_column: tags_skill
