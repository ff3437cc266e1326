"""The normal form of matrices. `derive.kernel.matrices.operators` enters it in the tables.

As with scalars, each result is defined, and equals its input, wherever that is defined.
"""
