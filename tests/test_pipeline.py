import json
import shutil

import pytest

from derive import Chain, Derivation, E, Formula, InputError, Normal, pipeline, real
from derive.report.pdf import PdfError

x, mu = real("x"), real("mu")
moment = Chain(E(Normal(x, mu, variance=1), x**2)).eq(mu**2 + 1, "a second moment")
OWN = Derivation("moment", "A moment", [moment], [Formula("moment", [mu], moment, points=[(2,)])])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    return pipeline.run([OWN], folder, seed=3), folder


@pytest.fixture
def previous(first_run, tmp_path):
    return shutil.copytree(first_run[1], tmp_path / "previous")


def test_a_derivation_from_outside_the_catalogue_gets_the_whole_run(first_run):
    run, folder = first_run
    (derivation,) = json.loads((folder / "results.json").read_bytes())["derivations"]
    assert run.report.passed
    assert {check["method"] for check in derivation["checks"]} == {"monte-carlo", "mpmath", "sympy"}
    assert set(run.written) == set(contents(folder))
    assert {"derivations.tex", "index.html", "formulas.py"} <= set(run.written)
    assert ("derivations.pdf" in run.written) == bool(shutil.which("pdflatex"))


def test_the_seed_decides_the_bytes(first_run, tmp_path):
    pipeline.run([OWN], tmp_path, seed=3)
    assert contents(tmp_path) == contents(first_run[1])
    assert pipeline.run([OWN], seed=4).report.checks != first_run[0].report.checks


@pytest.mark.slow
@pytest.mark.parametrize(
    "stage", ["report.folder.compile_pdf", "crosscheck.rederive", "crosscheck.cross_check"]
)
@pytest.mark.parametrize("fault", [KeyboardInterrupt, RuntimeError])
def test_a_run_that_stops_leaves_the_previous_report(previous, monkeypatch, fault, stage):
    def stop(*arguments):
        raise fault

    before = contents(previous)
    monkeypatch.setattr(f"derive.{stage}", stop)
    with pytest.raises(fault):
        pipeline.run([OWN], previous, seed=4)
    assert contents(previous) == before


def test_without_tex_no_stale_pdf_stays(previous, monkeypatch):
    def no_tex(*arguments):
        raise PdfError("no TeX")

    monkeypatch.setattr("derive.report.folder.compile_pdf", no_tex)
    assert pipeline.run([OWN], previous).no_pdf == "no TeX"
    assert "derivations.pdf" not in contents(previous)


def test_an_unwritable_folder_is_found_before_any_work(previous):
    messages = []
    with pytest.raises(InputError, match="cannot write"):
        pipeline.run([OWN], previous / "index.html" / "below", progress=messages.append)
    assert messages == []


def test_two_derivations_cannot_share_a_name():
    with pytest.raises(InputError, match="2 derivations are named 'moment'"):
        pipeline.run([OWN, OWN])
