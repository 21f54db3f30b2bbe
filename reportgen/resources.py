"""Where the shipped templates and examples are."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """Return the folder's path, which is inside the package in a wheel and beside the package in a clone."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
