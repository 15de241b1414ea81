"""Tracking and detection on users' own news, from a file or as it arrives."""
