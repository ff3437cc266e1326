"""The normal form of matrices. `derive.kernel.operators.matrices` enters it in the tables.

As with scalars, each result is defined, and equals its input, wherever that is defined.
"""
