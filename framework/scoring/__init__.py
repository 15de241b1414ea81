"""Costs, DET curves, clustering measures and significance."""
