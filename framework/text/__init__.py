"""Text analysis, term statistics, and the weightings that methods share."""
