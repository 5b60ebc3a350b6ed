"""The node's benchmark: how quickly it answers, and whether it grows."""
