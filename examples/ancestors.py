"""The engine as a library: rules once, rows in bulk, and a proof on demand."""

import ankyra

db = ankyra.Reasoner("""
    ancestor(X, Y) :- parent(X, Y).
    ancestor(X, Z) :- ancestor(X, Y), parent(Y, Z).
""")
db.add("parent", [("ann", "bob"), ("bob", "cy"), ("cy", "di")])
print(db.count("ancestor"), "ancestor facts")
for step in db.solve("ancestor(ann, di)").steps:
    print(step)
