"""When each story counts as arriving, if some are late or misdated."""
