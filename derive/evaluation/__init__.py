"""The values of terms, in floats and in balls, and points at which to take them."""
