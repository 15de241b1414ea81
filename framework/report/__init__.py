"""Writing tables, rows, figures and pages, whatever they show."""
