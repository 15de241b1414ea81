"""The state file, which carries a stream from one run to the next."""
