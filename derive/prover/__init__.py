"""Untrusted search for proofs, which the kernel then replays."""

from derive.prover import tactics
from derive.prover.search import NoProofError, find_proof

__all__ = ["NoProofError", "find_proof", "tactics"]
