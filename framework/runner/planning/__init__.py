"""From an experiment's keys to the runs that it asks for."""
