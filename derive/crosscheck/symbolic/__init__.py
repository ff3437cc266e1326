"""SymPy's own derivation of a result from its first line. It sees no proof and no verdict."""
