import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

from derive import exp, real


def test_threads_build_one_object_for_equal_terms():
    def build(_):
        kept = []
        for place in range(500):
            exp(real(f"raced_{place}")) + 1  # dies at once, while another thread builds it anew
            kept.append(exp(real(f"raced_{place}")) + 1)
        return kept

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as threads:
            built = list(threads.map(build, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert all(len(set(map(id, equal))) == 1 for equal in zip(*built, strict=True))


def test_an_unused_term_is_freed_and_then_its_parts():
    x = real("unused")
    whole = exp(exp(exp(x)))
    references = [weakref.ref(term) for term in (whole, whole.args[0], exp(x))]
    del whole
    assert references[0]() is None
    real("the next new term")
    assert all(reference() is None for reference in references)
    symbol = weakref.ref(x)
    del x
    gc.collect()
    assert symbol() is None
