"""Grouping users' news into events."""
