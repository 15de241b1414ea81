"""tdtlab's own detector."""
