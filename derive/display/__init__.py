"""A result as text and as HTML. Results show themselves with it, and the reports build on it."""
