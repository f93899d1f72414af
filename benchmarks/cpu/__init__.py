"""The parts of benchmarks/cpu/compare.py."""
