"""The text of a formula as statements, each a tree of what is printed."""
