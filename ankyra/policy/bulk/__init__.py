"""Decides all of a table's cases at once, on the Datalog engine, with no proofs.

The engine finds each case's values, and which way it goes through the rules. Cases that go one way have one outcome
but for those values, so the kernel rules on the first of them, and its status and reason serve for the rest.
"""
