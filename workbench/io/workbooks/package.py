"""Finding the parts inside an xlsx or xlsb file, which is a zip archive."""

import posixpath
from collections.abc import Mapping
from xml.etree import ElementTree
from zipfile import ZipFile


def part_names(archive: ZipFile) -> dict[str, str]:
    """The archive's names by their usual spelling, since case and slashes vary among writers."""
    return {name.lower().replace("\\", "/"): name for name in archive.namelist()}


def linked_parts(archive: ZipFile, owner: str) -> dict[str, tuple[str, str]]:
    """The kind and the name of each part that `owner` links to, by the id of the link."""
    names, (folder, file) = part_names(archive), posixpath.split(owner.replace("\\", "/"))
    links = names[posixpath.join(folder, "_rels", f"{file}.rels").lower()]
    found = {}
    for link in ElementTree.fromstring(archive.read(links)):
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
        if name := names.get(target.lstrip("/").lower()):
            found[link.get("Id", "")] = link.get("Type", "").rpartition("/")[2], name
    return found


def part_of_kind(parts: Mapping[str, tuple[str, str]], kind: str) -> str | None:
    return next((name for each, name in parts.values() if each == kind), None)
