"""Gives out the members of zip and tar files. No member is ever written under its own name."""

import io
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, Any

from ...models.primitives.errors import InputError
from .companions import is_part_of_a_set
from .sources import Source, sort_out
from .unpacking import DAMAGE, Chunks, Stream

MAX_DEPTH = 3  # Containers within containers. A zip file can be made to hold itself.
ZIP = (b"PK\x03\x04", b"PK\x05\x06")


def is_tar(head: bytes) -> bool:
    """Tell whether a file that begins so is a tar file."""
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def zip_members(file: IO[bytes], outer: Source) -> Iterator[Source]:
    """Yield the archives in a zip file, or the sheets if it is a workbook."""
    _check_depth(outer)
    try:
        archive = zipfile.ZipFile(file)
    except (*DAMAGE, ValueError, NotImplementedError) as error:
        raise InputError(
            f"{outer.name}: a damaged zip file or workbook ({error}). Copy it again."
        ) from None
    with archive:
        if "xl/workbook.xml" in archive.NameToInfo:
            from .workbooks import sheets

            yield from sheets(file, archive, outer)
        elif archive.NameToInfo.keys() & {"xl/workbook.bin", "content.xml"}:
            raise InputError(f"{outer.name}: not an .xlsx workbook. Save it as one, or as CSV.")
        else:
            yield from _zipped(archive, outer)


def tar_members(chunks: Iterator[bytes], stream: Stream, outer: Source) -> Iterator[Source]:
    """Yield the archives in a tar file, in one pass. Damage is noted in `stream`."""
    _check_depth(outer)
    file: Any = Chunks(chunks)
    # A file that is read together with another waits, since the other may come later.
    with (
        tempfile.TemporaryFile() as waiting,
        zipfile.ZipFile(waiting, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as kept,
    ):
        try:
            with tarfile.open(fileobj=file, mode="r|") as archive:
                while info := archive.next():
                    path = _relative(info.name)
                    if not (info.isfile() and (member := archive.extractfile(info))):
                        continue
                    if is_part_of_a_set(path.name):
                        with kept.open(str(path), "w", force_zip64=True) as copy:
                            shutil.copyfileobj(member, copy)
                    elif sort_out([path])[0]:
                        name, depth = f"{outer.name}/{path}", outer.depth + 1
                        # A read that meets damage is lost whole, and tarfile's buffer is large.
                        small = io.BufferedReader(member.detach(), 2**13)  # pyright: ignore
                        yield Source(name, None, True, stream=small, depth=depth)
                # tarfile takes a damaged header for the end, which is really marked by zeros.
                if (end := archive.fileobj.read(512)) != bytes(512):  # pyright: ignore
                    raise tarfile.ReadError("a damaged header" if end else "it ends early")
            for _ in chunks:  # A checksum comes last.
                pass
        except tarfile.TarError as error:
            stream.damage = stream.damage or str(error)
        yield from _zipped(kept, outer)


def _zipped(archive: zipfile.ZipFile, outer: Source) -> Iterator[Source]:
    files = {_relative(info.filename): info for info in archive.infolist() if not info.is_dir()}
    for path in sort_out(files)[0]:
        member = archive, files[path]
        yield Source(f"{outer.name}/{path}", None, True, member=member, depth=outer.depth + 1)


def _relative(name: str) -> PurePosixPath:
    """A member's name as it is shown. One that begins with `..` is not a hidden file."""
    shown = "".join(filter(str.isprintable, name))
    return PurePosixPath(*(part for part in shown.split("/") if part != ".."))


def _check_depth(outer: Source) -> None:
    if outer.depth >= MAX_DEPTH:
        raise InputError(f"{outer.name}: packed more than {MAX_DEPTH} deep. Unpack it first.")
