"""File formats. Each reader gives numbered records: mappings of field names to values."""
