"""Run in Pyodide. Give bytecode to the modules that a lab loads; the rest stay as source."""

import py_compile
import sys
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

sys.path.append("/numpy")
for name in ("json", "traceback", "numpy.ma", "numpy.random"):
    import_module(name)
LOADED = {getattr(module, "__file__", None) for module in list(sys.modules.values())}


def bytecode(source: bytes, name: str) -> bytes:
    """It is not checked against the source's date, which unpacking changes."""
    Path("module.py").write_bytes(source)
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile("module.py", "module.pyc", name, doraise=True, invalidation_mode=unchecked)
    return Path("module.pyc").read_bytes()


with ZipFile("/site/python_stdlib.zip", "a", ZIP_DEFLATED) as archive:
    stdlib = next(folder for folder in sys.path if folder.endswith(".zip"))
    for name in archive.namelist():
        if (file := f"{stdlib}/{name}") in LOADED:
            archive.writestr(f"{name}c", bytecode(archive.read(name), file))

with ZipFile("/site/numpy.zip", "w", ZIP_DEFLATED) as archive:
    for path in sorted(Path("/numpy").rglob("*")):
        name = str(path.relative_to("/numpy"))
        # Tests, type stubs and what only a C compiler needs are half of the wheel.
        if path.is_file() and "tests" not in path.parts and path.suffix not in (".pyi", ".h", ".a"):
            archive.writestr(name, path.read_bytes())
        if str(path) in LOADED and path.suffix == ".py":
            archive.writestr(cache_from_source(name), bytecode(path.read_bytes(), name))
