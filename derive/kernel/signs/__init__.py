"""Signs and entailment: inspection, factors, ball arithmetic and z3."""
