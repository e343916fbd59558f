"""The Datalog engine: one store, one planner and one fixpoint loop, compiled or not."""
