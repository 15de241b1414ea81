"""`detect` and `track` on users' own news, as a batch or as it arrives."""
