"""The two papers' tables, figures and claims, made again."""
