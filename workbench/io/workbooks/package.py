"""Finding the parts inside an xlsx or xlsb file, which is a zip archive."""

import posixpath
from xml.etree import ElementTree
from zipfile import ZipFile


def part_names(archive: ZipFile) -> dict[str, str]:
    """Map normalised names to the archive's own, since case and slashes vary among writers."""
    return {name.lower().replace("\\", "/"): name for name in archive.namelist()}


def linked_parts(archive: ZipFile, owner: str) -> dict[str, tuple[str, str]]:
    """Return the type and name of each part that `owner` links to, by relationship id."""
    names, (folder, file) = part_names(archive), posixpath.split(owner.replace("\\", "/"))
    links = names[posixpath.join(folder, "_rels", f"{file}.rels").lower()]
    found = {}
    for link in ElementTree.fromstring(archive.read(links)):
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
        if name := names.get(target.lstrip("/").lower()):
            found[link.get("Id", "")] = link.get("Type", "").rpartition("/")[2], name
    return found
