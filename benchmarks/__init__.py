"""Speed and memory beside other programs. `python -m benchmarks --help` says how to run it."""
