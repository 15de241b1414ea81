"""Declared parameters, and the YAML that sets them."""
