"""Trees to terms, with the facts that the page gives about their names."""
