"""The rules of the gate. Each looks at a Citation, and yields what is wrong with it, worded for the proposer."""
