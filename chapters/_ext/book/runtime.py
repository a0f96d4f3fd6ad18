"""Give the site what its practice boxes run on, beside Pyodide: NumPy and the checking library."""

import json
import shutil
from pathlib import Path

from sphinx.application import Sphinx

from autograder.bundle import archive, library_files

from .theme import ROOT

# What Pyodide fetches as it starts, for the progress bar.
FETCHED = ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json", "library.zip")


def attempt_file() -> dict[str, bytes]:
    return {"attempt.py": Path(__file__).with_name("attempt.py").read_bytes()}


def copy_runtime(app: Sphinx) -> None:
    folder = Path(app.outdir, "_static/python")
    wheel = next(ROOT.glob(".venv/wasm/numpy-*.whl"), None)
    if wheel is None:
        raise FileNotFoundError("NumPy's wheel for the browser is missing: run make setup")
    shutil.copy(wheel, folder)
    (folder / "library.zip").write_bytes(archive(library_files() | attempt_file()))
    size = sum((folder / name).stat().st_size for name in (*FETCHED, wheel.name))
    (folder / "manifest.json").write_text(json.dumps({"numpy": wheel.name, "bytes": size}))


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", copy_runtime, priority=600)  # the theme has copied Pyodide
