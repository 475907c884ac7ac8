"""Writing files whole or not at all, with errors that name the file and the cause."""

import errno
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tour_engine.errors import BadInput

_LOCK_SECONDS = 120
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/[0-9]+")
_GONE = (errno.ENOENT, errno.ENOTDIR, errno.ESTALE)
"""NFS says ESTALE of a file that another machine has removed."""


def safe_name(name: str) -> str:
    """A user's name as part of a file's. Readers skip files that start with a dot or an underscore."""
    return re.sub(r"[^A-Za-z0-9]+", "-", name)[:40].strip("-") or "mask"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Failures inside this name `path` and their cause."""
    try:
        yield
    except (FileExistsError, NotADirectoryError):
        raise BadInput(f"cannot write {path}: a file is in the way where a folder should be") from None
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """If `path` is not there, the block ends quietly. Other failures name it and their cause."""
    try:
        yield
    except OSError as error:
        if error.errno not in _GONE:
            raise BadInput(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other runs from changing the folder's counts. A holder that is killed lets go."""
    from filelock import FileLock, SoftFileLock, Timeout

    with ExitStack() as stack:
        with writing(folder):
            make_folder(folder)
            try:
                try:
                    stack.enter_context(FileLock(folder / ".lock", _LOCK_SECONDS, fallback_to_soft=False))
                except OSError as error:
                    if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                        raise
                    # Without the system's locks, a file is the lock while it exists; `.lock` always does.
                    stack.enter_context(SoftFileLock(folder / ".held", _LOCK_SECONDS))
            except Timeout as late:
                raise BadInput(f"cannot write {folder}: another run holds {late.lock_file}") from None
        yield


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write in. Readers, and the disk after a power cut, see the old file or the whole new one.

    A link is followed, and an older file's permissions are kept. A pipe, a device or an open descriptor such
    as `/dev/stdout` is added to.
    """
    with writing(path):
        if _DESCRIPTOR.fullmatch(os.path.abspath(path)) or (path.exists() and not path.is_file()):
            with open(path, "ab") as file:
                yield file
            return
        target = Path(os.path.realpath(path)) if path.is_symlink() else path
        temporary = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            make_folder(target.parent)
            with open(temporary, "wb") as file:
                with suppress(OSError):  # There may be no older file, or no permissions on this disk.
                    shutil.copymode(target, temporary)
                yield file
                file.flush()
                os.fsync(file.fileno())
            rename(temporary, target)
        finally:
            with suppress(OSError):
                temporary.unlink()


def rename(old: Path, new: Path) -> None:
    os.replace(old, new)
    _flush_folder(new.parent)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _flush_folder(folder.parent)


def _flush_folder(folder: Path) -> None:
    """A new name survives a power cut only after this. Windows and some file systems do not offer it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_file(path: Path, data: bytes) -> None:
    require_writable(path)
    with replacing(path) as file:
        file.write(data)


def require_writable(path: Path) -> None:
    """Fail before the work, not after it, if a file can plainly not be written."""
    target = Path(os.path.realpath(path))
    nearest = next(place for place in (target, *target.parents) if os.path.exists(place))
    if os.path.isdir(path):
        raise BadInput(f"cannot write {path}: it is a folder")
    if not os.path.exists(path) and not nearest.is_dir():
        raise BadInput(f"cannot write {path}: {nearest} is not a folder")
    if not os.access(path if os.path.exists(path) else nearest, os.W_OK):
        raise BadInput(f"cannot write {path}: permission denied")


def prepare(results: Path, *folders: str) -> None:
    """Fail now, not after a long count, if nothing can be stored in these folders of `results`."""
    with locked(results):
        for folder in (results / name for name in folders):
            with writing(folder):
                make_folder(folder)
                try:
                    (folder / ".probe").write_bytes(b"probe")
                finally:
                    (folder / ".probe").unlink(missing_ok=True)


def listing(folder: Path) -> list[Path]:
    """What the folder holds, without hidden and temporary files. A missing folder is empty."""
    with reading(folder):
        return [folder / name for name in sorted(os.listdir(folder)) if name[0] not in "._"]
    return []
