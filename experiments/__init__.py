"""Experiment files that `tdtlab run` knows by name."""
