"""Cases from tables, and decisions to tables. docs/cases.md has the forms."""
