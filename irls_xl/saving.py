"""Write files whole or not at all."""

import io
import os
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path

from .tables.errors import UserError


def check_output(
    path: Path, option: str, endings: list[str], data: list[Path], force: bool
) -> None:
    """Never replace a `data` file, and any other only with `force`. `option` gave the path."""
    if path.suffix.lower() not in endings:
        raise UserError(f"the name after {option} must end in {', '.join(endings)}, unlike {path}")
    # new/../in.xlsx does not exist as it is spelled, but it will once `save` has made the folder.
    target = Path(os.path.realpath(path))
    if not target.exists():
        return
    if any(file.exists() and target.samefile(file) for file in data):
        raise UserError(f"{path} is a data file. Give another name after {option}")
    if not force:
        cure = f"Give another name after {option}, or replace it with --force"
        raise UserError(f"{path} exists. {cure}")


def save(path: Path, content: bytes) -> Path:
    """If anything fails, a file that was there before is still there, unchanged."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.touch()
        if path.is_file():
            shutil.copymode(path, partial)  # first, so that private data is never open to others
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
    return path


def zipped(members: Mapping[str, bytes | str]) -> bytes:
    """A zip archive that is the same, byte for byte, whenever it is made."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
