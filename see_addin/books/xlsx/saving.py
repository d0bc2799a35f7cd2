"""Putting a finished file on disk, so that the old file or the new one is there at every moment."""

import errno
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from see_addin.problems import SeeError

Stamp = tuple[int, int, int] | None


def stamp(path: Path) -> Stamp:
    """What changes when the file does; None if there is no file."""
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_mtime_ns, facts.st_size, facts.st_ino


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def other_names(path: Path) -> Iterator[Path]:
    """``book.xlsx``, ``book (results).xlsx``, ``book (results 2).xlsx`` and so on."""
    yield path
    for number in count(1):
        yield path.with_stem(f"{path.stem} (results{'' if number == 1 else f' {number}'})")


def free_name(path: Path) -> Path:
    return next(name for name in other_names(path) if not os.path.lexists(name) and not _is_open(name))


def _is_open(path: Path) -> bool:
    """Excel and LibreOffice each keep an owner file beside a workbook that they have open."""
    return any(os.path.lexists(path.with_name(name)) for name in (f"~${path.name}", f".~lock.{path.name}#"))


def _is_read_only(path: Path) -> bool:
    """The mode counts even for an administrator, whom the system would let write. Windows ignores it on folders."""
    if not path.exists() or (os.name == "nt" and path.is_dir()):
        return False
    return not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK)


def _replace(path: Path, content: bytes, like: Path | None) -> None:
    """Write the file with the permissions of the one that it replaces, or else those of another."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if _is_read_only(path.parent):
        raise PermissionError(errno.EACCES, "The folder is read-only")
    model = next((other.stat() for other in (path, like) if other and other.exists()), None)
    mode = stat.S_IMODE(model.st_mode) | (0 if path.exists() else stat.S_IWUSR) if model else 0o666
    prefix = f".see-{zlib.crc32(os.fsencode(path.name)):08x}-"
    for leftover in path.parent.glob(prefix + "*.tmp"):  # from a run that was killed while saving this file
        with suppress(OSError):
            leftover.unlink()
    temporary = path.with_name(f"{prefix}{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if model:
            for owner in (-1, model.st_uid) if hasattr(os, "chown") else ():
                with suppress(OSError):  # only an administrator can give a file away
                    os.chown(temporary, owner, model.st_gid)
            with suppress(OSError):  # some file systems have no modes
                temporary.chmod(mode)
        os.replace(temporary, path)
    finally:
        with suppress(OSError):
            temporary.unlink()


def _places(path: Path, may_replace: bool) -> Iterator[Path]:
    target = real(path)
    if may_replace and not (_is_open(path) or _is_open(target) or _is_read_only(target)):
        yield path
    yield next(name for name in other_names(path) if name != path and name == free_name(name))
    with suppress(RuntimeError):  # a service may have no home folder
        yield free_name(Path.home() / path.name)
    from tempfile import gettempdir

    yield free_name(Path(gettempdir()) / path.name)


def store(content: bytes, path: Path, may_replace: bool, like: Path | None) -> Path:
    """Save at the path if that is safe, else under a free name as near to it as can be written. Returns where."""
    try:
        for place in _places(path, may_replace):
            try:
                _replace(real(place), content, path if path.is_file() else like)
            except OSError as error:
                if not isinstance(error, PermissionError) and error.errno not in (errno.EROFS, errno.EBUSY):
                    raise
            else:
                return place
        raise PermissionError(errno.EACCES, "No folder can be written to")
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise SeeError(
                f"The disk is full, so {path} was not saved. The workbook is as it was.",
                "Free some space, or save on another disk, and run again.",
            ) from error
        raise SeeError(f"{path} could not be saved: {error.strerror}.", "Choose another name or folder.") from error
