"""The normal form of scalars, and what each function comes to in it."""
