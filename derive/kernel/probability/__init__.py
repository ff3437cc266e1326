"""Expectations: densities, independence, conditioning, and their inequalities."""
