"""The config of a run: its schema, and how it is read from YAML."""

from tagger.config.loading import dump_config, load_config
from tagger.config.schema import Config, DataConfig, ModelConfig, TrainConfig

__all__ = ["Config", "DataConfig", "ModelConfig", "TrainConfig", "dump_config", "load_config"]
