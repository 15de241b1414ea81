"""Keyword queries: their language, and finding the stories that fit them."""
