"""The named data sets, a file for each source."""
