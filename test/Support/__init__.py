"""The Python that tests share."""
