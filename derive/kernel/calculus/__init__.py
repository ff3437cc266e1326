"""Derivatives, limits, and the inequalities that follow from them."""
