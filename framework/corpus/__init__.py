"""Stories, their labels, file readers and named data sets."""
