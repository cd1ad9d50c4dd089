"""Writing files so that nothing is lost."""

import os
import time
import uuid
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile


def check_writable(folder: Path, purpose: str) -> None:
    """Make the folder, or say why it cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(f"cannot write {purpose} to {folder}: {error.strerror}") from None


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that nobody ever finds half of it."""
    write_together({path: content})


def write_together(files: Mapping[Path, str | bytes | None]) -> None:
    """Replace all these files, or else none. A content of None deletes its file."""
    with ExitStack() as tidy:
        changes = []
        for name, content in files.items():
            path = Path(os.path.realpath(name))  # A link stays a link.
            new = content.encode() if isinstance(content, str) else content
            old = path.read_bytes() if path.exists() else None
            if new != old:
                # Both versions are on the disk first, so that going back needs no space.
                changes.append((path, _beside(path, new, tidy), _beside(path, old, tidy)))
        with ExitStack() as undo:
            for path, draft, backup in changes:
                _move(draft, path)
                undo.callback(_move, backup, path)
            undo.pop_all()


def _beside(path: Path, data: bytes | None, tidy: ExitStack) -> Path | None:
    """A temporary file next to `path`, open to the same people as `path` is."""
    if data is None:
        return None
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    tidy.callback(partial.unlink, missing_ok=True)
    if not path.exists():
        partial.write_bytes(data)
        return partial
    if not os.access(path, os.W_OK):
        raise PermissionError(f"{path} is read-only")
    status = path.stat()
    partial.touch(0o600)
    partial.write_bytes(data)
    with suppress(AttributeError, OSError):  # Windows has no owners, and a user may not give away.
        os.chown(partial, -1, status.st_gid)
        os.chown(partial, status.st_uid, -1)
    with suppress(OSError):  # Some file systems have no permissions.
        partial.chmod(status.st_mode)
    return partial


def _move(source: Path | None, path: Path, tries: int = 10) -> None:
    """Put `source` in the place of `path`; without a source, delete it."""
    try:
        os.replace(source, path) if source else path.unlink()
    except PermissionError:  # Windows refuses while any program, such as a scanner, has it open.
        if tries == 1:
            raise PermissionError(f"cannot replace {path}: is it open in a program?") from None
        time.sleep(0.05)
        _move(source, path, tries - 1)
