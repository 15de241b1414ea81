"""Other tools' output: scoring it, and writing ours for NIST's scorer."""
