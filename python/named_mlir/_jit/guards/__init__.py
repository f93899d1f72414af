"""Guards: checks that the Python state which a trace read is unchanged."""
