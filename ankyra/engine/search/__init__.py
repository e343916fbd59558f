"""The search engine: first-order formulas, puzzles and arithmetic, by cases."""
