"""Writing files so that nothing is lost."""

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
    data = content.encode() if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        if not path.is_file() or path.read_bytes() != data:
            partial.write_bytes(data)
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
