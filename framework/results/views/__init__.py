"""Results as a table, rows, a DET plot and a page. Nothing here runs a method."""
