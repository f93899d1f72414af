"""Running an op eagerly or adding it to a trace, and publishing its spellings."""
