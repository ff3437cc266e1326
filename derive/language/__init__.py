"""Terms, claims and derivations: what an author wrote, with nothing evaluated."""
