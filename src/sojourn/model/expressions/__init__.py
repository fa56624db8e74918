"""The expression language: its syntax, its functions, and what an expression comes to."""
