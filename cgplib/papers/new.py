"""`cgplib new`: a small study, to be edited into one's own."""

from __future__ import annotations

import base64
import hashlib
import io
import os
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from cgplib.papers import folders
from cgplib.writing import check_writable, write_together

TEMPLATE = Path(__file__).with_name("template")
WHEEL = "Wheel-Version: 1.0\nGenerator: cgplib\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def new_study(folder: Path) -> None:
    """Write those files of the template that the folder lacks."""
    folder = folder.expanduser().resolve()
    originals = (folders.home() / "notebooks", folders.home() / "figures", folders.PACKAGE)
    if folder == folders.home() or any(map(folder.is_relative_to, originals)):
        raise ValueError(f"{folder} belongs to cgplib itself: choose another folder")
    check_writable(folder, "a study")
    name, wheel = _this_library()
    files = _files(TEMPLATE) | {f"vendor/{name}": wheel}
    files[".gitignore"] = files.pop("gitignore")  # By its real name it would act on the template.
    files["requirements.txt"] = files["requirements.txt"].replace(b"WHEEL", name.encode())
    kept = [name for name in files if os.path.lexists(folder / name)]
    write_together({folder / name: files[name] for name in files if name not in kept})
    if kept:
        print(f"Left as they were: {', '.join(kept)}.")
    print(f"Wrote {len(files) - len(kept)} files to {folder}. Go there and run `cgplib reproduce`.")


def _files(folder: Path) -> dict[str, bytes]:
    """By their names within it, without hidden files, caches or the papers' own notebooks."""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        name.as_posix(): (folder / name).read_bytes()
        for name in names
        if not any(part.startswith((".", "__pycache__", "bundled")) for part in name.parts)
    }


def _this_library() -> tuple[str, bytes]:
    """A wheel of the running code, and its name. A study keeps it, as cgplib is on no index."""
    installed = distribution("cgplib")
    stem = f"cgplib-{installed.version}"
    files = {f"cgplib/{name}": content for name, content in _files(folders.PACKAGE).items()}
    files["cgplib/bundled/README"] = b"A study's copy leaves out the papers' notebooks.\n"
    about = {name: installed.read_text(name) or "" for name in ("METADATA", "entry_points.txt")}
    for name, text in (about | {"WHEEL": WHEEL}).items():
        files[f"{stem}.dist-info/{name}"] = text.encode()
    record = ""
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        record += f"{name},sha256={digest},{len(content)}\n"
    files[f"{stem}.dist-info/RECORD"] = f"{record}{stem}.dist-info/RECORD,,\n".encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)  # Undated.
    return f"{stem}-py3-none-any.whl", wheel.getvalue()
