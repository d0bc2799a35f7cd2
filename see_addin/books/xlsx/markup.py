"""XML namespaces, and the few things that we do to every kind of part."""

import re
from collections.abc import Sequence
from typing import Any
from zipfile import BadZipFile

from lxml import etree

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
RELATION_ID = f"{{{RELATIONS}}}id"
SHEET_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"

Element = Any

etree.register_namespace("r", RELATIONS)  # some readers know no other prefix

_ENTITY = re.compile(r"&(?:#(\d+)|#x([0-9A-Fa-f]+)|(amp|lt|gt|quot|apos));")
_NAMED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}


def parse(xml: bytes | str) -> Element:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(xml, parser)
    if root.getroottree().docinfo.doctype:
        raise BadZipFile("a part declares a document type, which Excel does not allow")
    return root


def serialize(root: Element) -> bytes:
    return b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n' + etree.tostring(root, encoding="utf-8")


def fragment(xml: str) -> Element:
    """An element of the spreadsheet namespace, from text that leaves the namespace unsaid."""
    return parse(f'<x xmlns="{MAIN}">{xml}</x>')[0]


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def find(parent: Element, name: str) -> Element:
    """The first child of that name, or None."""
    return parent.find("{*}" + name)


def add(parent: Element, tag: str, /, **attributes: object) -> Element:
    """A new last child in the parent's namespace."""
    namespace = parent.tag.rpartition("}")[0] + "}"
    return etree.SubElement(parent, namespace + tag, {key: str(value) for key, value in attributes.items()})


def insert(parent: Element, name: str, order: Sequence[str]) -> Element:
    """A new child, after those that the schema's order puts before it or beside it."""
    earlier = order[: order.index(name) + 1]
    place = max((index + 1 for index, other in enumerate(parent) if local_name(other) in earlier), default=0)
    parent.insert(place, element := add(parent, name))
    return element


def child(parent: Element, name: str, order: Sequence[str]) -> Element:
    """The child of that name, made if there is none."""
    found = find(parent, name)
    return insert(parent, name, order) if found is None else found


def remove(element: Element) -> None:
    """Take an element out of its list, and the list out too if that empties it: Excel refuses an empty one."""
    parent = element.getparent()
    parent.remove(element)
    if not len(parent):
        remove(parent)
    elif parent.get("count"):
        parent.set("count", str(len(parent)))


def is_on(flag: str | None) -> bool:
    return flag in ("1", "true")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def quote(text: str) -> str:
    """Text for an attribute in double quotes."""
    return escape(text).replace('"', "&quot;")


def unescape(text: str) -> str:
    if "&" not in text:
        return text
    if "&#" in text:
        return _ENTITY.sub(lambda m: _NAMED[m[3]] if m[3] else chr(int(m[1]) if m[1] else int(m[2], 16)), text)
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"').replace("&apos;", "'")
    return text.replace("&amp;", "&")
