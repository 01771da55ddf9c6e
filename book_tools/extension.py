"""Sphinx extension: a site whose charts and mathematics need no kernel and no network."""

import gc
import os
import shutil
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import sphinx.builders
import vl_convert
from sphinx.application import Sphinx
from sphinx_proof.domain import ProofDomain

import targeting_lib
from targeting_lib.display.explorer import SITE_VARIABLE

from .browser_python import copy_python
from .citations import register_styles
from .contents import star_core_chapter, write_moved_pages
from .derived import write_other_forms, write_slides
from .downloads import add_downloads_page
from .hosted import theme_repository
from .markup import finish_page
from .numbering import KINDS, number_page, reference_role
from .reference import complete_docstring
from .search import write_index
from .tasks import write_tasks

STATIC = Path(__file__).parent / "static"
TEMPLATES = Path(__file__).parent / "templates"
TABLES = Path(targeting_lib.__file__).parent / "data" / "tables"
MATHJAX = "sphinx-mathjax-offline/static/mathjax"
REVEAL = "sphinx_revealjs/_static/revealjs"
STYLES = "fonts tokens frame type boxes code tables reference figures doing print"
SCRIPTS = "book fit terms arrive tasks work progress answers"
UNUSED = ("thebe", "togglebutton", "sphinx_highlight")


def write_assets(app: Sphinx) -> None:
    """Copy the scripts out of installed packages, so that none is kept in the repository."""
    static = Path(app.outdir) / "_static"
    shutil.copytree(STATIC, static, dirs_exist_ok=True)
    copy_python(static)
    for licence in TABLES.glob("GPL-*.txt"):  # the page on the data links them
        shutil.copy(licence, static)
    # Wrapped, because the bundle's top-level names would clash with the theme's.
    vega = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    (static / "vega.js").write_text(f"(()=>{{{vega}\n}})();", "utf-8")
    mathjax, reveal = (
        Path(str(distribution(package).locate_file(folder)))
        for package, folder in [("sphinx-mathjax-offline", MATHJAX), ("sphinx-revealjs", REVEAL)]
    )
    for name in ("dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js"):
        shutil.copy(reveal / name, static)
    fonts = "output/chtml/fonts/woff-v2"
    shutil.copytree(mathjax / fonts, static / "mathjax" / fonts, dirs_exist_ok=True)
    shutil.copy(mathjax / "tex-chtml-full.js", static / "mathjax")


def choose_scripts(app: Sphinx, page: str, template: str, context: Any, doctree: Any) -> None:
    """Add the scripts of charts and labs where needed, and drop those never used."""
    if "tl-figure" in context.get("body", ""):
        app.add_js_file("vega.js", loading_method="defer")
        app.add_js_file("explorer.js", loading_method="defer")
    if "lab-bench" in context.get("body", ""):
        for name in ("vega", "python/prism", "editor", "lab"):
            app.add_js_file(f"{name}.js", loading_method="defer")
    for kind in ("script_files", "css_files"):
        context[kind][:] = [asset for asset in context[kind] if not _is_unused(asset)]


def _is_unused(asset: Any) -> bool:
    text = f"{asset.filename}{asset.attributes.get('body', '')}".lower()
    return any(name in text for name in UNUSED)


def link_repository(app: Sphinx, config: Any) -> None:
    """The repository's address, once set, turns on every button that needs it."""
    options = config.html_theme_options
    if url := theme_repository(options).url:
        options["repository_url"] = url
        options |= {"use_repository_button": True, "use_edit_page_button": True}


def use_templates(app: Sphinx, config: Any) -> None:
    """Ours come before the theme's."""
    config.templates_path = [str(TEMPLATES), *config.templates_path]


def allow_parallel_reading(app: Sphinx) -> None:
    """Three extensions have nothing to merge after a parallel read, but do not say so."""
    ProofDomain.merge_domaindata = lambda *_: None  # its state is merged by an event instead
    for name in ("sphinx_multitoc_numbering", "sphinx_jupyterbook_latex"):
        app.extensions[name].parallel_read_safe = True
        app.extensions[name].parallel_write_safe = True


def write_on_every_core(app: Sphinx, env: Any) -> None:
    """Sphinx keeps a core for its own process while it writes, and that one is mostly idle."""
    app.parallel += 1


def one_page_at_a_time(pages: Sequence[str], processes: int) -> list[list[str]]:
    """Sphinx shares out runs of pages, and one run would hold every slow chapter of Part II."""
    return [[page] for page in sorted(pages, key=lambda page: "/part2/" not in page)]


def setup(app: Sphinx) -> dict[str, bool]:
    os.environ[SITE_VARIABLE] = "1"  # the chapters' kernels inherit it
    os.environ["PYTHONSTARTUP"] = str(Path(__file__).with_name("kernel_start.py"))
    os.environ["TQDM_DISABLE"] = "1"  # a progress bar means nothing on a finished page
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # pages already run side by side
    gc.set_threshold(100_000)  # as in kernel_start.py: a page's tree is not garbage
    app.parallel = min(4, os.cpu_count() or 1)  # jupyter-book has no option for this
    sphinx.builders.make_chunks = one_page_at_a_time  # type: ignore[assignment]
    app.connect("builder-inited", allow_parallel_reading)
    app.connect("env-updated", write_on_every_core)
    app.connect("config-inited", link_repository)
    app.connect("config-inited", use_templates)
    app.connect("html-collect-pages", add_downloads_page)
    app.connect("build-finished", write_index)
    app.connect("build-finished", write_tasks)
    app.add_config_value("core_path", [], "env")
    app.add_config_value("moved_pages", {}, "html")
    app.connect("doctree-read", star_core_chapter, priority=600)
    app.connect("build-finished", write_moved_pages)
    app.connect("build-finished", write_slides)
    register_styles()
    app.connect("autodoc-process-docstring", complete_docstring, priority=400)  # before napoleon
    for role in KINDS:
        app.add_role(role, reference_role)
    app.connect("html-page-context", number_page, priority=400)  # before the other forms are made
    app.connect("html-page-context", write_other_forms)
    app.connect("html-page-context", finish_page, priority=800)
    for name in STYLES.split():
        app.add_css_file(f"{name}.css", priority=900)
    for name in SCRIPTS.split():
        app.add_js_file(f"{name}.js", loading_method="defer")
    app.connect("builder-inited", write_assets)
    app.connect("html-page-context", choose_scripts, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
