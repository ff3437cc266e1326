"""From a claim to its verdict: the workers, their limits, and the judge that runs in them."""
