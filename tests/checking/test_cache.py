import time
from dataclasses import replace

import pytest

from derive import exp, prove, real
from derive.catalogue import CATALOGUE
from derive.checking import cache
from derive.checking.cache import Cache, Kept
from derive.checking.encoding import decode, encode
from derive.language.claims import Claim

x = real("x")
CLAIM = Claim.of(exp(x), ">", 0)


def soon(value):
    return Kept(value, int(time.time()) + 100)


def test_every_claim_of_the_catalogue_comes_back_the_same():
    claims = tuple(c for one in CATALOGUE.values() for chain in one.chains for c in chain.claims)
    assert decode(encode(claims)) == claims


def test_a_result_comes_back_without_its_proof():
    for result in (prove(exp(x), ">", 0), prove(x, "=", x / 3)):
        assert decode(encode(result)) == replace(result, proof=None)


def test_only_the_listed_records_are_built():
    with pytest.raises(KeyError):
        decode(b'["1", ["eval", [0]]]')


def test_the_key_holds_the_context_and_the_code(monkeypatch):
    Cache().put(CLAIM, kept := soon("proved"))
    assert Cache().get(CLAIM) == kept
    assert Cache().get(replace(CLAIM, given=(x > 0,))) is None
    monkeypatch.setattr(cache, "_version", lambda: b"another")
    assert Cache().get(CLAIM) is None


def test_an_entry_expires_and_is_swept(monkeypatch, cache_folder):
    Cache().put(CLAIM, soon("unknown"))
    mine = {"mine.txt", "0" * 64, "0" * 64 + ".json"}
    for name in mine:
        (cache_folder / "verdicts" / name).write_text("a user's")
    later = time.time() + 2 * cache.LONGEST
    monkeypatch.setattr(time, "time", lambda: later)
    assert Cache().get(CLAIM) is None
    Cache().sweep()
    assert {path.name for path in cache_folder.glob("*/*")} == {*mine, "swept"}


def test_a_damaged_entry_is_a_miss(cache_folder):
    Cache().put(CLAIM, soon("refuted"))
    (path,) = cache_folder.glob("*/*")
    for content in (path.read_bytes().replace(b"refuted", b"proved"), b"", b"\xff\n["):
        path.write_bytes(content)
        assert Cache().get(CLAIM) is None


@pytest.mark.parametrize("setting", ["off", "a file"])
def test_without_a_folder_nothing_is_kept(monkeypatch, tmp_path, setting):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a file").touch()
    monkeypatch.setenv("DERIVE_CACHE", setting)
    Cache().put(CLAIM, soon("proved"))
    assert Cache().get(CLAIM) is None and len(list(tmp_path.iterdir())) == 1
