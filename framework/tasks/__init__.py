"""Protocols: which stories a method is shown, and which are scored."""
