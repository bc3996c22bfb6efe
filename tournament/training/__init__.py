"""Training weights: from a user's options to the files and the learning curve."""

from koikoi.tournament.training.train import TrainingResult, train

__all__ = ["TrainingResult", "train"]
