"""From text to blocks: words, terms, statistics and general weightings."""
