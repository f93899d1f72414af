"""Records the ops of one run of a PyTorch model."""
