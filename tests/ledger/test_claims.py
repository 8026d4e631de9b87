"""The ledger that the book shows, held against the committed verdicts."""

import json
import os
import re
from dataclasses import replace
from unittest import mock

import pytest

import ledger
import perclib
from ledger import CLAIMS, Verdict
from ledger.evidence import THRESHOLD
from ledger.record import FALSE_ALARM_LIMIT, FOLDER, Ledger, expected_verdicts
from tools.site.execute import execute_all

CORRECTED = [claim for claim in CLAIMS if claim.erratum]


def by_id(claim):
    return claim.id


@pytest.fixture(scope="module")
def results(after_the_build):
    """The page's own run. It is executed again only if anything has changed since the book was built."""
    with mock.patch.dict(os.environ):
        (run,) = execute_all({FOLDER.parent / "notebooks" / "reproduction.ipynb": {}}, jobs=1)
    return Ledger.read(run.files)


@pytest.mark.parametrize("claim", CLAIMS, ids=by_id)
def test_verdict_is_the_committed_one(results, claim):
    entry = results.entries[claim.id]
    assert entry.verdict == expected_verdicts()[claim.id], [check for check in entry.checks if not check.ours_holds]


@pytest.mark.parametrize("claim", CLAIMS, ids=by_id)
def test_a_claim_has_independent_evidence_or_says_why_not(results, claim):
    assert results.entries[claim.id].rests_on_formulas == bool(claim.formulas_only)


def test_simulated_evidence_does_not_move_when_the_formulas_do(results, monkeypatch):
    right = perclib.scaling_law

    def wrong(*arguments, **options):
        law = right(*arguments, **options)
        return law._replace(prefactor=1.1 * law.prefactor)

    monkeypatch.setattr(perclib, "scaling_law", wrong)
    for id in ("figure-3", "prefactor-a", "prefactor-b", "prefactor-c"):
        entry = results.entries[id]
        pairs = zip(entry.checks, entry.claim.checks(results.experiments), strict=True)
        simulated = [(before, after) for before, after in pairs if before.evidence.source.independent]
        assert simulated
        for before, after in simulated:
            assert after.evidence == before.evidence
            assert not after.ours_holds


def test_no_claim_is_lost_or_listed_twice():
    assert [claim.id for claim in CLAIMS] == list(expected_verdicts())


def test_every_numbered_equation_and_figure_has_an_entry():
    equations = [f"eq-{section}.{k}" for section, last in ((2, 2), (3, 10), (4, 3), (5, 1)) for k in range(1, last + 1)]
    assert {*equations, *(f"figure-{k}" for k in range(1, 5))} <= {claim.id for claim in CLAIMS}


@pytest.mark.parametrize("claim", CORRECTED, ids=by_id)
def test_evidence_rejects_each_misprinted_form(results, claim):
    checks = results.entries[claim.id].checks
    misprints = [check for check in checks if check.printed is not None and check.printed != pytest.approx(check.ours)]
    assert misprints
    for check in misprints:
        assert check.ours_holds
        # Had we believed the misprint, the check would have failed, and with as many standard errors again to spare.
        assert not replace(check, ours=check.printed).ours_holds
        assert check.margin(check.printed) < -THRESHOLD * check.evidence.error


def test_errata_page_has_exactly_the_corrected_claims(results):
    corrected = {entry.claim.erratum for entry in results.entries.values() if entry.verdict == Verdict.CORRECTED}
    page = (FOLDER.parent / "notebooks" / "errata.ipynb").read_text(encoding="utf-8")
    assert corrected == set(re.findall(r"\(erratum-([\w-]+)\)=", page)) == {claim.erratum for claim in CORRECTED}
    assert all(claim.correction for claim in CORRECTED)


@pytest.mark.parametrize("claim", CORRECTED, ids=by_id)
def test_its_chapter_flags_each_correction(claim):
    chapter = FOLDER.parent / "notebooks" / f"{claim.place.partition('#')[0]}.ipynb"
    assert f"(#erratum-{claim.erratum})" in chapter.read_text(encoding="utf-8")


def test_false_alarms_are_rare(results):
    assert 0 < results.false_alarm < FALSE_ALARM_LIMIT


def test_checks_catch_the_error_that_they_state(results):
    # Each is caught with probability 99%, and checks share samples, so a few may be missed.
    caught = [
        not replace(check, ours=check.ours * (1 + sign * check.detectable)).ours_holds
        for check in results.checks
        if check.detectable
        for sign in (-1, 1)
    ]
    assert sum(caught) >= 0.97 * len(caught) > 200


def test_a_claim_gives_the_same_numbers_alone(results):
    (claim,) = (claim for claim in CLAIMS if claim.id == "pseudo-inverse-error")
    assert ledger.run(0, claims=[claim]).checks == list(results.entries[claim.id].checks)
    assert ledger.run(1, claims=[claim]).checks != list(results.entries[claim.id].checks)


def test_claims_json(results, tmp_path):
    results.write(tmp_path / "site")
    entries = json.loads((tmp_path / "site" / "claims.json").read_text(encoding="utf-8"), parse_constant=pytest.fail)
    assert {entry["id"]: entry["verdict"] for entry in entries} == expected_verdicts()
    committed = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
    for entry in entries:
        assert (entry["origin"] == "paper") == (entry["id"] in committed)
        assert bool(entry["checks"]) == bool(entry["code"]) == (entry["verdict"] != "definition")
        assert entry["rests_on_formulas"] == bool(entry["formulas_only_because"])
        for check in entry["checks"]:
            assert check["independent"] == (check["source"] != "growing n")
            assert (check["standard_error"] > 0) == (check["runs"] > 0)
