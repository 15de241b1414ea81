"""From an experiment to its results."""
