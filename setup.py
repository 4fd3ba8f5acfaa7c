"""Finds the packages. Everything else about the build is in pyproject.toml."""

from setuptools import find_packages, setup

# Four top-level folders install inside the one import package. The symlinks to them in
# src/foldwise serve mypy and import-linter only.
FOLDERS = {"foldwise": "src/foldwise"} | {
    f"foldwise.{name}": name for name in ("datasets", "screens", "tui", "widgets")
}
inner = {f"{top}.{name}" for top, folder in FOLDERS.items() for name in find_packages(folder)}

setup(packages=sorted({*FOLDERS, *inner}), package_dir=FOLDERS)
