"""Integrals, sums and products over a range: their values, and whether they converge."""
