"""`nm.check`: builds MLIR from a run of a model, and reports on its analysis."""
