"""Speed, as ratios against a peer in the same run. Run `python -m benchmarks`."""
