"""Numbers and pictures for the catalogue, computed with the emitted functions."""
