"""Ankyra's Datalog engine beside DuckDB, clingo, egglog and Nemo. docs/benchmarks.md gives the method."""
