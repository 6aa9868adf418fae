"""Validate the paths of output files before any match is played."""

from pathlib import Path

from rpsarena.core.errors import InputError
from rpsarena.core.files import IMAGE_SUFFIXES, PathLike
from rpsarena.core.paths import expand_home


def validate_output_path(
    name: PathLike | None, suffixes: tuple[str, ...], output_directory: Path | None
) -> Path | None:
    """Check the suffix of `name`, and that its parent exists or is `output_directory`."""
    if name is None:
        return None
    path = expand_home(name)
    if path.suffix.lower() not in suffixes:
        expected = " or ".join(filter(None, [", ".join(suffixes[:-1]), suffixes[-1]]))
        raise InputError(f"{path}: the file name should end in {expected}.")
    if not (path.parent.is_dir() or path.parent == output_directory):
        raise InputError(f"{path}: the directory {path.parent} does not exist.")
    return path


def validate_image_path(name: PathLike | None, output_directory: Path | None) -> Path | None:
    return validate_output_path(name, IMAGE_SUFFIXES, output_directory)
