"""TrackingEngine topics through users' news."""
