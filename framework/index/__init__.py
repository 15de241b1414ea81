"""Inverted indexes and selection, for compiled loops."""
