"""Tuning, running and explaining, as cached jobs on any number of workers."""
