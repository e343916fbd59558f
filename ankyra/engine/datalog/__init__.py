"""The Datalog engine: a database over two evaluators, one in plain Python for small theories and one compiled."""
