"""Finds the deepseek program that was installed with this package."""

import os
from importlib import metadata
from pathlib import Path

__all__ = ["dsh_bin"]


def dsh_bin() -> str:
    """Return the program's absolute path, for the dsh_bin of Harness's Python client."""
    name = "deepseek.exe" if os.name == "nt" else "deepseek"
    # pip install --target puts it beside the packages, and records another place.
    places = [Path(__file__).parent.parent / "bin" / name]
    places += [Path(file.locate()) for file in metadata.files("deepseek-dsh") or [] if file.name == name]
    for place in places:
        if place.is_file():
            return str(place.resolve())
    raise FileNotFoundError(f"{name} is no longer where it was installed; install the wheel again")
