"""The zip container. Members stay packed until needed, and are written back as they are, which zipfile cannot do."""

import struct
import zlib
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from see_addin.problems import SeeError

#: The most bytes in one part once unpacked, and in all of them. A sheet of six million cells takes about 250 MB.
MAX_PART_BYTES = 1_500_000_000
MAX_UNPACKED_BYTES = 4_000_000_000
MAX_PARTS = 60_000
#: Sheets pack about tenfold. A part past LARGE_PART_BYTES that packs more than this is no sheet.
MAX_PACKING_RATIO = 300
LARGE_PART_BYTES = 50_000_000

_UTF8_NAMES, _FIRST_OF_1980 = 0x800, 33


def too_large() -> SeeError:
    return SeeError(
        f"The workbook is too large once unpacked: the limits are {MAX_PART_BYTES // 10**6:,} MB a sheet, "
        f"{MAX_UNPACKED_BYTES // 10**6:,} MB and {MAX_PARTS:,} parts in all, and {MAX_PACKING_RATIO} times "
        "the packed size.",
        "Copy the sheets that the model needs into a new workbook.",
    )


class Member(NamedTuple):
    packed: bytes | memoryview
    method: int
    crc: int
    size: int

    @classmethod
    def of(cls, content: bytes, compress: bool = True) -> "Member":
        if not compress:
            return cls(content, ZIP_STORED, zlib.crc32(content), len(content))
        level = 1 if len(content) > 200_000 else 6
        return cls(zlib.compress(content, level, wbits=-15), ZIP_DEFLATED, zlib.crc32(content), len(content))

    def start(self, size: int) -> bytes:
        """Up to that many of the first bytes."""
        if self.method == ZIP_STORED:
            return bytes(self.packed[:size])
        return zlib.decompressobj(-15).decompress(self.packed, size)

    def content(self) -> bytes:
        content = self.start(self.size + 1)
        if len(content) != self.size or zlib.crc32(content) != self.crc:
            raise BadZipFile("a part fails its checksum")
        return content


def unzip(data: bytes) -> dict[str, Member]:
    with ZipFile(BytesIO(data)) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    if len(entries) > MAX_PARTS or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise too_large()
    members = {}
    for entry in entries:
        if entry.file_size > min(MAX_PART_BYTES, max(LARGE_PART_BYTES, MAX_PACKING_RATIO * entry.compress_size)):
            raise too_large()
        header = data[entry.header_offset : entry.header_offset + 30]
        if len(header) < 30 or header[:4] != b"PK\3\4" or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile("a part cannot be unpacked")
        name_length, extra_length = struct.unpack("<HH", header[26:])
        name = data[entry.header_offset + 30 : entry.header_offset + 30 + name_length]
        if name.isascii() and name.decode() != entry.orig_filename:
            raise BadZipFile("the list of parts disagrees with the parts")
        start = entry.header_offset + 30 + name_length + extra_length
        packed = memoryview(data)[start : start + entry.compress_size]
        members[entry.filename.replace("\\", "/")] = Member(packed, entry.compress_type, entry.CRC, entry.file_size)
    return members


def zipped(members: Mapping[str, Member], comment: bytes = b"") -> bytes:
    """The same members always give the same bytes."""
    if len(members) > MAX_PARTS or any(member.size > MAX_PART_BYTES for member in members.values()):
        raise too_large()
    body: list[bytes | memoryview] = []
    directory: list[bytes] = []
    offset = 0
    for name, (packed, method, crc, size) in members.items():
        spelled = name.encode()
        flags = 0 if name.isascii() else _UTF8_NAMES
        facts = struct.pack("<5H3L2H", 20, flags, method, 0, _FIRST_OF_1980, crc, len(packed), size, len(spelled), 0)
        body += [b"PK\3\4" + facts + spelled, packed]
        directory.append(b"PK\1\2\x14\0" + facts + struct.pack("<3H2L", 0, 0, 0, 0, offset) + spelled)
        offset += 30 + len(spelled) + len(packed)
    listing = b"".join(directory)
    end = struct.pack("<4H2LH", 0, 0, len(members), len(members), len(listing), offset, len(comment))
    return b"".join([*body, listing, b"PK\5\6", end, comment])


def seal(checksums: Iterable[int], origin: str) -> bytes:
    """An archive comment that holds only while the parts stay as they were written from that origin."""
    return b"see-addin %08x" % zlib.crc32(ascii((origin, list(checksums))).encode())
