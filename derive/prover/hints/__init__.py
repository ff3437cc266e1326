"""The search for hints: what to try where the kernel asks for a sign, a value or a cut.

Nothing here is trusted. The kernel checks each hint, and those that pass go into the certificate.
"""
