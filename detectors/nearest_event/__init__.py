"""The nearest-event detector."""
