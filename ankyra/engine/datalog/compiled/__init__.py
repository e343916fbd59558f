"""The evaluator for large data: plans that a compiled machine runs on batches of solutions. It loads numba."""
