"""Untrusted search for proofs, which the kernel then checks."""

from derive.prover import tactics
from derive.prover.hints.explorer import certify, scope_of
from derive.prover.search import NoProofError, find_proof

__all__ = ["NoProofError", "certify", "find_proof", "scope_of", "tactics"]
