"""Loading, calling and checking methods: the layer under both the runner and the news commands."""
