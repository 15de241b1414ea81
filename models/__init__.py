"""Method code that trackers and detectors share, and the sentence encoder."""
