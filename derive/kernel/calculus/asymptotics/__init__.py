"""How a term behaves as its variable approaches a point: series with remainders."""
