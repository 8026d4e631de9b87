"""The whole book as one PDF. It exists after `make pdf` or `make test`."""

import re

import pytest
from pypdf import PdfReader
from pypdfium2 import PdfDocument

from perclib.figures import FIGURES
from tools.site.contents import Contents


@pytest.fixture(scope="module")
def pdf(built_book):
    return PdfReader(built_book / "perclib.pdf")


@pytest.fixture(scope="module")
def texts(built_book):
    """By PDFium, since pypdf takes a minute over them."""
    with PdfDocument(built_book / "perclib.pdf") as document:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in document]


def squeezed(text):
    return re.sub(r"\W", "", text.replace("ﬁ", "fi").replace("ﬀ", "ff").replace("ﬂ", "fl"))


def test_the_contents_give_the_page_of_every_chapter(pdf, texts):
    chapters = [item for item in pdf.outline if not isinstance(item, list)][1:]
    assert len(chapters) == len(Contents.read().pages) + 1  # and the solutions
    for chapter in chapters:
        number = pdf.get_destination_page_number(chapter) + 1
        assert squeezed(f"{chapter.title}{number}") in squeezed(texts[0])
        assert squeezed(chapter.title) in squeezed(texts[number - 1])[:100]


def test_it_has_figures_derivations_and_typeset_mathematics(texts):
    whole = squeezed("".join(texts))
    assert [figure.label for figure in FIGURES.values() if squeezed(figure.label) not in whole] == []
    assert squeezed("Descartes' rule") in whole  # from a folded derivation
    assert not any("\\epsilon" in text for text in texts)
    assert any("𝜖" in text for text in texts)


def test_solutions_stand_at_the_end_on_the_page_that_each_exercise_gives(pdf, texts):
    last = [item for item in pdf.outline if not isinstance(item, list)][-1]
    assert last.title == "Solutions"
    before = " ".join(texts[: pdf.get_destination_page_number(last)])
    assert squeezed("Solution to exercise") not in squeezed(before)
    stored = "".join(notebook.read_text(encoding="utf-8") for notebook in Contents.read().notebooks)
    exercises = re.findall(r"Solution to exercise (\d+\.\d+)", stored)
    pages = re.findall(r"Solution on page (\d+)", before)
    assert exercises
    for exercise, page in zip(exercises, pages, strict=True):
        assert squeezed(f"Solution to exercise {exercise}") in squeezed(texts[int(page) - 1])


def test_it_does_not_offer_to_unfold_anything(texts):
    assert not re.findall(
        r"(?:Show|Hide) (?:the (?:parameters|imports|calculation|solution)|code cell)", " ".join(texts)
    )


def test_no_link_leads_to_the_machine_that_printed_it(pdf):
    actions = [link.get_object().get("/A", {}) for page in pdf.pages for link in page.get("/Annots", [])]
    assert actions and not any("127.0.0.1" in action.get("/URI", "") for action in actions)


def test_the_site_links_to_it(page, site):
    page.goto(f"{site}book/notation.html")
    assert page.get_by_role("link", name="PDF").first.evaluate("link => link.href") == f"{site}perclib.pdf"
