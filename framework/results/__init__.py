"""What an experiment found, and the run folder that keeps it."""
