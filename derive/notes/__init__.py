"""Documents to claims: find the maths, parse it, resolve its names, and judge each step."""
