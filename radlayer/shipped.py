"""Files that lie at the top of the repository, and inside the package once it is built."""

from pathlib import Path


def shipped(name: str) -> Path:
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name
