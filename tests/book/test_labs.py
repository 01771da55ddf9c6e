"""Labs and answer boxes, as a reader uses them."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from book_tools.answers import answer
from book_tools.browser import open_page, run_lab
from book_tools.page_checks import watch
from targeting_lib.labs import kit

from .pages import CHAPTERS, PAGES, page_with

TRIAL = page_with("lab-one-trial")
PHONE = {"width": 375, "height": 700}


@pytest.fixture
def lab(page, served):
    open_page(page, f"{served}/{TRIAL}")
    return page.locator("#lab-one-trial")


@pytest.mark.parametrize("name", kit.names())
def test_the_browser_marks_starter_mistakes_and_solution(page, served, name):
    faults, wanted, label = watch(page, served), kit.load(name), f"lab-{name.replace('_', '-')}"
    open_page(page, f"{served}/{page_with(label)}")
    lab = page.locator(f"#{label}")
    assert "returns nothing yet" in run_lab(lab)
    for mistake in wanted.mistakes:
        assert run_lab(lab, wanted.mistaken_code(mistake)) == mistake.says
    shown = lab.locator("details.fold pre").text_content()
    assert run_lab(lab, wanted.with_given(shown)).endswith(wanted.praise)
    names = lab.locator(".lab-picture:visible .role-mark text").all_text_contents()
    assert names == (["True", "Yours"] if wanted.picture else [])
    assert faults == []


def test_python_loads_only_when_asked_for_and_shows_progress(page, served):
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))
    open_page(page, f"{served}/{TRIAL}")
    assert not [url for url in asked if "pyodide" in url or "/labs/" in url]
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("progressbar", name="Loading Python")).to_be_visible()
    expect(page.locator(".lab-verdict")).to_contain_text("returns nothing", timeout=60_000)
    assert len([url for url in asked if url.endswith(".wasm")]) == 1
    assert all(url.startswith((served, "data:", "blob:")) for url in asked)


def test_runaway_code_is_stopped_and_the_next_run_works(lab):
    assert "printed over" in run_lab(lab, "while True: print('again')")
    assert "Stopped after 10 seconds" in run_lab(lab, "while True: pass")
    lab.get_by_role("button", name="Run").click()
    lab.get_by_role("button", name="Stop").click()
    expect(lab.locator(".lab-verdict")).to_have_text("Stopped.")
    assert "with an error" in run_lab(lab, "input()")
    assert run_lab(lab, kit.load("one_trial").solution_code()).startswith("Right")


def test_python_comes_compiled_and_with_all_of_numpy(lab):
    lines = [
        "import importlib.util, json, numpy.polynomial, numpy.testing",
        "np.testing.assert_allclose(np.linalg.det(np.fft.ifft([[2, 2], [2, -2]]).real), 4)",
        "np.median(np.random.default_rng(0).normal(size=3))",
        "ours = importlib.util.MAGIC_NUMBER + bytes([1, 0, 0, 0])  # unchecked, as the build's is",
        "print(json.__file__[-4:], open(np.__spec__.cached, 'rb').read(8) == ours)",
    ]
    run_lab(lab, "\n".join(lines))
    expect(lab.locator(".lab-output")).to_have_text(".pyc True")


def test_output_and_errors_are_text(lab):
    run_lab(lab, "print('<img src=x>')\nraise ValueError('<b>no</b>')")
    expect(lab.locator(".lab-output")).to_have_text("<img src=x>")
    assert lab.locator(".lab-error").inner_text() == (
        "Line 2: raise ValueError('<b>no</b>')\nValueError: <b>no</b>"
    )
    assert lab.locator("img, b").count() == 0


def test_a_failed_download_is_reported_and_can_be_retried(page, lab):
    page.context.route("**/*.wasm", lambda route: route.fulfill(status=404))
    assert "could not be loaded" in run_lab(lab)
    page.context.unroute("**/*.wasm")
    assert "returns nothing yet" in run_lab(lab)


def test_from_a_folder_the_page_says_how_to_serve_it(page, site):
    open_page(page, f"{site.as_uri()}/{TRIAL}")
    assert "python -m http.server" in run_lab(page.locator("#lab-one-trial"))


def test_the_editor_indents_highlights_and_lets_the_keyboard_go(page, lab):
    area, run = lab.locator("textarea"), lab.get_by_role("button", name="Run")
    area.focus()
    page.keyboard.press("Tab")
    expect(run).to_be_focused()
    area.fill("")
    page.keyboard.type("def f():\nif 1:\nx = “a”\n")
    page.keyboard.press("Backspace")
    page.keyboard.type("y")
    assert area.input_value() == 'def f():\n    if 1:\n        x = "a"\n    y'
    page.keyboard.press("Tab")
    assert area.input_value().endswith("\n        y")
    page.keyboard.press("Control+z")
    assert area.input_value().endswith("\n    y")
    assert lab.locator(".lab-editor .keyword").all_text_contents() == ["def", "if"]
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(run).to_be_focused()


def test_a_lab_works_by_touch_on_a_phone(browser, served):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        open_page(page, f"{served}/{TRIAL}")
        lab = page.locator("#lab-one-trial")
        area, solution = lab.locator("textarea"), kit.load("one_trial").solution_code()
        area.fill("")
        area.tap()
        page.keyboard.insert_text(solution)  # as a phone's keyboard does, with no keys
        expect(area).to_have_css("font-size", "16px")  # any smaller, and the phone zooms in
        assert area.evaluate("area => area.scrollHeight <= area.clientHeight")
        lab.get_by_role("button", name="Run").tap()
        expect(lab.locator(".lab-verdict")).to_contain_text("Right", timeout=60_000)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_reset_can_be_undone(lab):
    area = lab.locator("textarea")
    area.fill("mine = 1")
    lab.get_by_role("button", name="Reset").click()
    expect(area).to_have_value(kit.load("one_trial").starter())
    lab.get_by_role("button", name="Undo reset").click()
    expect(area).to_have_value("mine = 1")


def check(box, typed):
    box.locator("input").fill(typed)
    box.locator("input").press("Enter")
    return box.locator("p").inner_text()


def test_an_answer_box_reads_numbers_as_people_type_them(page, lab):
    half = page.locator("#answer-ex-trial-four-homes-delta")
    for typed in ["0.5", "0,5", "1/2", "50%", " .50 ", "2 / 4", "½", "50 %", "+0,500", "5e-1"]:
        assert check(half, typed) == "Right.", typed
    for typed in ["", "half", "1/0", "0.5.1", "0x1", "1/2/3", "<b>", "Infinity", "0.5 0.7"]:
        assert check(half, typed).startswith("Type one number"), typed
    assert "% sign" in check(half, "50") and "sign" in check(half, "-0.5")
    bias = page.locator("#answer-ex-trial-four-homes-bias")
    for typed in ["-1/3", "−0.33", "-33.3%", "– 0,333"]:
        assert check(bias, typed) == "Right.", typed
    assert "the expectation" in check(bias, "0.17")
    assert check(bias, "-0.32").startswith("Close") and check(bias, "-0.3").startswith("Not yet")


@pytest.mark.parametrize("name", [name for name in PAGES if "/reference/" not in name])
def test_every_box_takes_its_value_and_answers_each_wrong_one(page, site, name):
    html = BeautifulSoup((site / name).read_text("utf-8"), "html.parser")
    boxes = html.select(".exercise form.answer")
    assert len(boxes) == len(html.select("form.answer")) >= bool(re.search(r"/\d", name))
    if boxes:
        page.goto(f"{site.as_uri()}/{name}")
    for box in boxes:
        marks, live = json.loads(box["data-marks"]), page.locator(f"#{box['id']}")
        assert check(live, f"{marks['right']['value']:,.10g}") == "Right."
        assert marks["wrong"]
        for wrong in marks["wrong"]:
            assert check(live, f"{wrong['value']:.10g}") == f"No. {wrong['says']}"


def test_a_wrong_value_that_would_pass_stops_the_build():
    with pytest.raises(ValueError, match="cannot be told from"):
        answer("share", "The share", 0.25, [(0.251, "No.")])


def test_every_chapter_but_the_last_has_a_lab():
    has_one = [":class: lab\n" in path.read_text("utf-8") for path in CHAPTERS]
    assert has_one == [True] * (len(CHAPTERS) - 1) + [False]
