"""The parts of a workbook file, their content types, and the relationships between them."""

import posixpath
from collections import Counter
from collections.abc import Collection
from itertools import count
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import BadZipFile

from see_addin.books.xlsx.archive import Member
from see_addin.books.xlsx.markup import RELATIONS, Element, add, parse, serialize

CONTENT_TYPES = "[Content_Types].xml"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"


class Link(NamedTuple):
    id: str
    kind: str  # the last word of the relationship's type
    part: str


def links_part(part: str) -> str:
    """The part that lists a part's relationships. The package itself is the part with no name."""
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", name + ".rels")


class Package:
    """A part is held packed as it came, as new bytes, or as a tree that is being edited."""

    def __init__(self, members: dict[str, Member]) -> None:
        self._parts: dict[str, Member | bytes | Element] = dict(members)
        self._spelled = {unquote(name).lower(): name for name in members}
        self._numbers: Counter[str] = Counter()

    @classmethod
    def empty(cls) -> "Package":
        package = cls({})
        package.write(
            CONTENT_TYPES,
            f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="xml" ContentType="application/xml"/>'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            "</Types>".encode(),
        )
        return package

    def __contains__(self, name: str) -> bool:
        return unquote(name).lower() in self._spelled

    def _key(self, name: str) -> str:
        """Names of parts ignore letter case and per cent escapes."""
        return self._spelled.get(unquote(name).lower(), name)

    def _held(self, name: str) -> Member | bytes | Element:
        if name not in self:
            raise BadZipFile(f"the part {name} is missing")
        return self._parts[self._key(name)]

    def read(self, name: str) -> bytes:
        part = self._held(name)
        if isinstance(part, Member):
            return part.content()
        return part if isinstance(part, bytes) else serialize(part)

    def start(self, name: str, size: int) -> bytes:
        part = self._held(name)
        return part.start(size) if isinstance(part, Member) else self.read(name)[:size]

    def member(self, name: str, compress: bool = True) -> Member:
        part = self._held(name)
        return part if isinstance(part, Member) else Member.of(self.read(name), compress)

    def write(self, name: str, content: bytes | Element) -> None:
        self._parts[self._spelled.setdefault(unquote(name).lower(), name)] = content

    def tree(self, name: str) -> Element:
        """The part to look at."""
        part = self._held(name)
        return parse(self.read(name)) if isinstance(part, Member | bytes) else part

    def edit(self, name: str) -> Element:
        """The part to change."""
        self.write(name, root := self.tree(name))
        return root

    def create(self, pattern: str, content_type: str, content: bytes) -> str:
        """Add a part under the first free name that a number gives the pattern, and return the name."""
        self._numbers[pattern] = next(n for n in count(self._numbers[pattern] + 1) if pattern.format(n) not in self)
        name = pattern.format(self._numbers[pattern])
        self.add(name, content_type, content)
        return name

    def add(self, name: str, content_type: str, content: bytes) -> None:
        self.write(name, content)
        add(self.edit(CONTENT_TYPES), "Override", PartName="/" + name, ContentType=content_type)

    def content_type(self, name: str) -> str:
        types = self.tree(CONTENT_TYPES)
        named = [entry for entry in types if self._key(entry.get("PartName", "")[1:]) == name]
        by_extension = [entry for entry in types if entry.get("Extension") == name.rpartition(".")[2]]
        return next((entry.get("ContentType", "") for entry in named[::-1] + by_extension), "")

    def links(self, source: str, kind: str | None = None) -> list[Link]:
        """The part's relationships to other parts of the package."""
        if links_part(source) not in self:
            return []
        found = []
        for entry in self.tree(links_part(source)):
            own_kind = entry.get("Type", "").rpartition("/")[2]
            if entry.get("TargetMode") != "External" and kind in (None, own_kind):
                path = posixpath.join("/", posixpath.dirname(source), entry.get("Target", "").replace("\\", "/"))
                found.append(Link(entry.get("Id"), own_kind, self._key(posixpath.normpath(path).lstrip("/"))))
        return found

    def linked(self, source: str, kind: str) -> str | None:
        return next((link.part for link in self.links(source, kind) if link.part in self), None)

    def link(self, source: str, kind: str, target: str) -> str:
        """Add a relationship, and return its id."""
        if links_part(source) not in self:
            self.write(links_part(source), f'<Relationships xmlns="{_PACKAGE}/relationships"/>'.encode())
        root = self.edit(links_part(source))
        taken = {entry.get("Id") for entry in root}
        free = next(f"rId{number}" for number in count(1) if f"rId{number}" not in taken)
        path = posixpath.relpath("/" + target, "/" + posixpath.dirname(source))
        add(root, "Relationship", Id=free, Type=f"{RELATIONS}/{kind}", Target=path)
        return free

    def unlink(self, source: str, ids: Collection[str]) -> None:
        """Remove relationships, and the parts that only they led to."""
        cut = [link.part for link in self.links(source) if link.id in ids]
        if not cut:
            return
        root = self.edit(links_part(source))
        root[:] = [entry for entry in root if entry.get("Id") not in ids]
        for part in self.reachable(cut).keys() - self.reachable([""]).keys():
            for name in (part, links_part(part)):
                if name in self:
                    del self._parts[self._spelled.pop(unquote(name).lower())]
        self._numbers.clear()

    def reachable(self, starts: list[str], avoiding: Collection[str] = ()) -> dict[str, str]:
        """The parts that those lead to, with the kind of relationship that leads to each."""
        found = dict.fromkeys(starts, "")
        waiting = list(starts)
        while waiting:
            for link in self.links(waiting.pop()):
                if link.part not in found and link.part not in avoiding and link.part in self:
                    found[link.part] = link.kind
                    waiting.append(link.part)
        return found

    def members(self) -> dict[str, Member]:
        """Every part, packed, in an order that does not depend on the order of the edits."""
        types = self.edit(CONTENT_TYPES)
        latest = {self._key(entry.get("PartName").lstrip("/")): entry for entry in types if entry.get("PartName")}
        defaults = [entry for entry in types if entry.get("Extension")]
        types[:] = defaults + [latest[name] for name in sorted(latest) if name in self]
        return {name: self.member(name) for name in sorted(self._parts)}
