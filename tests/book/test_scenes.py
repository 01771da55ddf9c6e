"""Every scene's buttons, pressed in a browser, against what the library draws."""

import ast
import re

import pytest
from playwright.sync_api import expect

from book_tools.browser import open_page
from book_tools.figure_checks import press

from .pages import CHAPTERS, ROOT

HOSTS = [ROOT / "chapters/welcome.md", *CHAPTERS]
DRAWN = """figure => {
  const marks = name => [...figure.querySelectorAll(`.${name}_marks > *`)];
  const seen = name => marks(name).filter(mark => mark.getAttribute('opacity') !== '0');
  const width = figure.querySelector('svg').width.baseVal.value;
  const across = mark => mark.transform.baseVal[0].matrix.e / width;
  return {
    words: seen('words').map(word => word.textContent).filter(Boolean).sort(),
    shapes: seen('shapes').map(across).sort((a, b) => a - b),
    dots: marks('dots').length,
    readout: figure.querySelector('.tl-readout').textContent,
  };
}"""


def scenes_of(path):
    """The scenes that a page's own cells make."""
    cells = re.findall(
        r"(?s)```\{code-cell\}[^\n]*\n(?::[^\n]*\n)*(.*?)```", path.read_text("utf-8")
    )
    scenes, names = [], {}
    for cell in (cell for cell in cells if ".scene(" in cell):
        *setup, last = ast.parse(cell).body
        exec(ast.unparse(setup), names)
        scenes.append(eval(ast.unparse(last), names))
    return scenes


def positions_of(figure):
    return [int(field.input_value()) for field in figure.locator("[data-kind]").all()]


def assert_drawn(figure, scene, positions, words="text"):
    assert positions_of(figure) == list(positions)
    tables, readout = scene.frame(positions)
    seen = {name: table[table.alpha > 0] for name, table in tables.items()}
    drawn = figure.evaluate(DRAWN)
    assert drawn["readout"] == readout
    assert drawn["words"] == sorted(filter(None, map(str.strip, seen["words"][words])))
    assert drawn["shapes"] == pytest.approx(sorted(seen["shapes"].x), abs=0.002)
    assert drawn["dots"] == len(tables["dots"])
    return readout


def figures_of(page, site, path):
    page.emulate_media(reduced_motion="reduce")
    open_page(page, (site / path.relative_to(ROOT)).with_suffix(".html").as_uri())
    pairs = list(zip(page.locator(".tl-scene").all(), scenes_of(path), strict=True))
    assert pairs
    return pairs


@pytest.mark.parametrize("path", HOSTS, ids=lambda path: path.stem)
def test_every_button_draws_the_librarys_frame(page, site, path):
    page.set_viewport_size({"width": 1280, "height": 900})
    for figure, scene in figures_of(page, site, path):
        steps, repeats = scene.controls.values()
        last_step, last_run = len(steps.values) - 1, len(repeats.values) - 1
        assert figure.locator(".tl-readout").get_attribute("aria-live") == "polite"

        heard = set()
        for step, button in enumerate(figure.locator(".tl-steps button").all()):
            press(figure, button, "Enter", "step")
            expect(button).to_have_attribute("aria-pressed", "true")
            heard.add(assert_drawn(figure, scene, (step, repeats.start)))
        assert len(heard) == len(steps.values)  # a screen reader speaks only of a change

        press(figure, figure.locator("[data-again]"), "Space", "again")
        assert_drawn(figure, scene, (last_step, (repeats.start + 1) % (last_run + 1)))
        press(figure, figure.locator("[data-every]"), "Enter", "every")
        assert_drawn(figure, scene, (last_step, last_run))


def test_a_scene_plays_each_step_to_a_touch(browser, site):
    phone = browser.new_context(has_touch=True, viewport={"width": 375, "height": 740})
    page = phone.new_page()
    ((figure, scene),) = figures_of(page, site, CHAPTERS[1])
    page.emulate_media(reduced_motion="no-preference")
    figure.evaluate(
        """figure => {
          window.heard = [];
          const readout = figure.querySelector('.tl-readout');
          new MutationObserver(() => heard.push(readout.textContent))
            .observe(readout, {childList: true});
        }"""
    )
    figure.locator("[data-again]").tap()
    expect(figure).not_to_have_attribute("data-playing", "", timeout=30_000)
    assert page.evaluate("heard") == [scene.frame((step, 1))[1] for step in (1, 2, 3)]
    assert_drawn(figure, scene, (3, 1), words="short")
    phone.close()


def test_paper_gets_the_telling_state_and_the_screen_its_own_back(page, site):
    page.set_viewport_size({"width": 1280, "height": 900})
    ((figure, scene),) = figures_of(page, site, CHAPTERS[1])
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert "all 924 splits" in assert_drawn(figure, scene, (3, 24))
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert_drawn(figure, scene, (0, 0))


def test_a_scene_leaves_alone_the_marks_that_stay(page, site):
    ((figure, _),) = figures_of(page, site, CHAPTERS[1])
    marks = figure.locator(".shapes_marks > *")
    before = marks.evaluate_all("marks => marks.map(mark => mark.outerHTML)")
    figure.locator(".shapes_marks").evaluate(
        """group => {
          window.touched = new Set();
          new MutationObserver(changes => changes.forEach(change => touched.add(change.target)))
            .observe(group, {subtree: true, attributes: true});
        }"""
    )
    press(figure, figure.locator(".tl-steps button").nth(1), "Enter", "step")
    after = marks.evaluate_all("marks => marks.map(mark => mark.outerHTML)")
    changed = sum(old != new for old, new in zip(before, after, strict=True))
    assert 0 < page.evaluate("touched.size") == changed < len(before)
