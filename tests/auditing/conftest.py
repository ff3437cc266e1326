from pathlib import Path

import pytest

from derive import audit


@pytest.fixture
def zoo():
    """Audits a function of one of the zoo files."""

    def audited(name, against="kl_standard_normal", of="numpy", **options):
        if of in ("torch", "jax"):
            pytest.importorskip(of)
        return audit(f"{Path(__file__).with_name(f'zoo_{of}.py')}:{name}", against, **options)

    return audited


@pytest.fixture
def only():
    """The one finding of a kind."""

    def finding(result, kind, dtype=None):
        (found,) = [x for x in result.findings if x.kind == kind and dtype in (None, x.dtype)]
        return found

    return finding
