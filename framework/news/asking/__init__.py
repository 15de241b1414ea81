"""What a state can be asked and told, with no stories supplied."""
