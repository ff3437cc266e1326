"""Finding the catalogue's proofs, beside checking them: `python benchmarks/certificates.py`."""

import pickle
import subprocess
import sys
import time

from derive.catalogue import CATALOGUE
from derive.kernel import verify
from derive.prover import certify, find_proof


def check_stored() -> None:
    certificates, start = pickle.load(sys.stdin.buffer), time.process_time()
    for claim, proof in certificates:
        verify(claim, proof)
    print(time.process_time() - start)


def main() -> None:
    chains = (chain for derivation in CATALOGUE.values() for chain in derivation.chains)
    certificates, finding, checking = [], 0.0, 0.0
    for claim in dict.fromkeys(claim for chain in chains for claim in chain.claims):
        start = time.process_time()
        proof = find_proof(claim, time.monotonic() + 600)
        found = time.process_time()
        certificates.append((claim, certify(claim, proof).proof))
        finding, checking = finding + found - start, checking + time.process_time() - found
    command = [sys.executable, __file__, "--stored"]
    afresh = float(subprocess.check_output(command, input=pickle.dumps(certificates)))
    print(f"Finding {len(certificates)} proofs: {finding:.1f} s of the processor")
    for where, seconds in (("right after each search", checking), ("in a new process", afresh)):
        print(f"Checking them {where}: {seconds:.1f} s, or {seconds / finding:.2f} of that")


if __name__ == "__main__":
    check_stored() if "--stored" in sys.argv else main()
