"""docs/tutorial.md, step by step, on a real site.

With UPDATE_SCREENSHOTS=1 it also rewrites the pictures in docs/. Install the Inter font first.
"""

import io
import os
import re
import zipfile
from hashlib import sha256
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.judge import create_account, expect_finished, expect_saved, on_screen, press
from tests.browser.test_loop import JOB_MS, open_tab
from tests.outside import parser_model

pytestmark = pytest.mark.slow

DOCS = Path(__file__).resolve().parents[2] / "docs"
TUTORIAL = (DOCS / "tutorial.md").read_text()
WRITES_PICTURES = bool(os.environ.get("UPDATE_SCREENSHOTS"))
WINDOW = {"viewport": {"width": 1000, "height": 720}, "device_scale_factor": 1.25}

# Model-labelled, by each compound's first word. Any other candidate is OTHER.
FIRST_WORDS = {
    "s": """council pump weed visitor pupil parent passenger farmer drone heather neighbour nurse
        ambulance camera otter rent""",
    "o": """boat mud steel cheese honey stall litter roof essay uniform bicycle shed sheep flood
        deer furniture software chimney window prescription music""",
}
KEYS = {word: key for key, words in FIRST_WORDS.items() for word in words.split()}
DISPUTES = 2


class Reader:
    """Keeps the words of the pages that it passes, and the names of its pictures."""

    def __init__(self, page):
        self.page, self.words, self.pictures = page, "", set()

    def read(self, page=None):
        self.words += (page or self.page).locator("body").inner_text()

    def click(self, name, role="button"):
        control = self.page.get_by_role(role, name=name, exact=True)
        expect(control).to_be_visible(timeout=JOB_MS)
        self.read()
        control.click()

    def fill(self, label, typed):
        assert f"`{typed}`" in TUTORIAL or not typed
        self.page.get_by_label(label, exact=True).fill(typed)

    def picture(self, name, height=720):
        self.read()
        self.pictures.add(name)
        if WRITES_PICTURES:
            self.page.mouse.move(0, 0)
            area = {"x": 0, "y": 0, "width": 1000, "height": height}
            shot = Image.open(io.BytesIO(self.page.screenshot(clip=area, full_page=True)))
            few_colours = shot.convert("RGB").quantize(128, dither=Image.Dither.NONE)
            few_colours.save(DOCS / name, optimize=True)


def key_for(page):
    on_screen(page)
    return KEYS.get(page.locator("#marked").inner_text().split()[0].lower(), "x")


def download(page, link):
    with page.expect_download() as started:
        page.get_by_role("link", name=link, exact=True).click()
    return started.value.path().read_bytes()


def test_the_tutorial_leads_from_a_corpus_to_a_cited_release(new_site, new_page):
    parser_model("en")
    site, page = new_site().start(), new_page(**WINDOW)
    you = Reader(page)
    page.goto(site.admin_link)
    you.read()
    create_account(page, site.admin_link, "you", "Create account")

    you.click("Import a corpus", "link")
    page.get_by_label("Files").set_input_files(DOCS / "tutorial/town.txt")
    you.click("Upload and preview")
    expect(page.locator(".facts")).to_contain_text("English compounds")
    you.picture("tutorial/preview.png", 560)
    you.fill("Credit", "Written for Nomint")
    you.fill("Licence", "MIT")
    you.click("Import")
    expect(page.locator("td mark").first).to_be_visible(timeout=JOB_MS)
    items = int(page.locator(".stat b").first.inner_text())
    assert 35 <= items <= 49
    you.picture("tutorial/corpus.png")

    you.click("Make a study", "link")
    you.fill("Name", "Town news")
    you.fill("Sample size", "")
    you.fill("Judges per item", "1")
    you.fill("Items that go to every judge", "12")
    you.click("Make the study")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible(timeout=JOB_MS)
    you.picture("tutorial/overview.png", 640)

    you.click("Label items yourself")
    for _ in range(items):
        on_screen(page)
        if page.locator("#marked").inner_text() == "council approval":
            expect_saved(page)
            you.picture("labelling.png")
        press(page, key_for(page))
    expect_finished(page)

    you.click("Back to the study", "link")
    expect(page.get_by_text("the study needs at least 2")).to_be_visible()
    open_tab(page, "Judges")
    you.click("Make links")
    link = page.locator("input.link").input_value()
    you.picture("tutorial/judges.png", 600)
    other = new_page()
    other.goto(link)
    you.read(other)
    create_account(other, link, "colleague", "Join the study")
    for number in range(12):
        key = key_for(other)
        press(other, {"s": "o", "o": "s", "x": "o"}[key] if number < DISPUTES else key)
    expect_finished(other)

    open_tab(page, "Agreement")
    kappa = page.locator("#kappa b").inner_text()
    expect(page.locator(".stats")).to_contain_text(f"{1 - DISPUTES / 12:.1%}")
    you.picture("tutorial/agreement.png", 640)

    open_tab(page, "Adjudication")
    you.picture("tutorial/adjudication.png")
    for left in range(DISPUTES, 0, -1):
        expect(page.get_by_text(f"{left} to adjudicate")).to_be_visible()
        page.wait_for_load_state()
        with page.expect_navigation():
            page.keyboard.press(KEYS.get(page.locator("h1").inner_text().split()[0], "x"))
    open_tab(page, "Agreement")
    expect(page.locator("#kappa b")).to_have_text(kappa)

    open_tab(page, "Models")
    you.click("Train")
    expect(page.locator("#accuracy")).to_contain_text("never answer OTHER", timeout=JOB_MS)
    you.picture("tutorial/run.png")
    page.locator("#confusion-best td a").first.click()
    expect(page.locator("article dl").first).to_be_visible()

    open_tab(page, "Export")
    you.fill("Authors", "Family name, Given name")
    you.fill("Licence", "CC-BY-4.0")
    you.click("Make a release")
    expect(page.locator(".stat").first).to_have_text(f"{items}gold labels", timeout=JOB_MS)
    expect(page.locator("#card")).to_contain_text("Written for Nomint")
    you.picture("tutorial/release.png")
    with zipfile.ZipFile(io.BytesIO(download(page, "Everything as CSV"))) as packed:
        gold = next(name for name in packed.namelist() if name.endswith("gold.jsonl"))
        checksum = sha256(packed.read(gold)).hexdigest()
    assert checksum in download(page, "CITATION.cff").decode()
    assert "author = {Family name, Given name}" in download(page, "BibTeX").decode()

    assert [name for name in re.findall(r"\*\*(.+?)\*\*", TUTORIAL) if name not in you.words] == []
    assert set(re.findall(r"!\[.*?\]\((.+?)\)", TUTORIAL)) == you.pictures
    assert all((DOCS / name).exists() for name in you.pictures)


def test_a_first_start_has_a_sample_run_to_read(new_site, new_page):
    site, page = new_site().start(samples=True), new_page(**WINDOW)
    you = Reader(page)
    create_account(page, site.admin_link, "you", "Create account")
    you.click("Sample: English compounds", "link")
    open_tab(page, "Adjudication")
    expect(page.locator(".votes .stat")).to_have_count(3)
    open_tab(page, "Models")
    you.click("Run 1", "link")
    expect(page.locator("#accuracy")).to_contain_text("never answer OTHER", timeout=JOB_MS)
    you.picture("dashboard.png")
