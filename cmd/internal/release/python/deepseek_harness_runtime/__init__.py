"""Stands in for DeepSeek Harness's runtime, so that its Python client starts deepseek."""

import os
from pathlib import Path

__all__ = ["resolve_bundled_launch_args"]


def resolve_bundled_launch_args() -> tuple[str, ...]:
    """Return the start of the command line, to which the client adds its own arguments."""
    name = "deepseek.exe" if os.name == "nt" else "deepseek"
    return (str(Path(__file__).resolve().with_name(name)),)
