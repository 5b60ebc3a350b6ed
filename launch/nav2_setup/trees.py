"""Copies of behavior trees whose planning nodes call Clearway.

The text is edited in place, because BehaviorTree.CPP takes files that an XML parser refuses,
such as those with a bare < or && in a script.
"""

import html
import re
from collections.abc import Callable
from pathlib import Path

from . import SetupError

SERVERS = {
    "ComputePathToPose": "clearway/compute_path_to_pose",
    "ComputePathThroughPoses": "clearway/compute_path_through_poses",
}
ATTRIBUTE = re.compile(r"""\s*([\w:.-]+)\s*=\s*("[^"]*"|'[^']*')""")
MARKUP = re.compile(
    r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<TreeNodesModel\s*>.*?</TreeNodesModel\s*>"
    rf"|<(?P<tag>[\w:.-]+)(?P<attributes>(?:{ATTRIBUTE.pattern})*)",
    re.DOTALL,
)
# Bytes that are not UTF-8, as in a comment saved on Windows, pass through unchanged.
ENCODING = ("utf-8", "surrogateescape")


class Trees:
    """Writes the copies into `folder`. `share` finds a package's folder, for <include ros_pkg=…>."""

    def __init__(self, folder: Path, share: Callable[[str], Path]) -> None:
        self.folder = folder
        self.share = share
        self.copies = 0

    def redirect(self, source: Path, parents: tuple[Path, ...] = ()) -> tuple[Path, set[str]]:
        """The copy of `source`, and the kinds of node in it and in the files that it includes."""
        if source.resolve() in parents:
            raise SetupError(f"the behavior tree {source} includes itself")
        try:
            text = source.read_bytes().decode(*ENCODING)
        except OSError as error:
            raise SetupError(f"the behavior tree {source} cannot be read: {error.strerror}") from error
        kinds: set[str] = set()

        def edit(markup: re.Match[str]) -> str:
            tag = markup["tag"]
            if tag is None:
                return markup[0]
            given = {
                key: html.unescape(value[1:-1]) for key, value in ATTRIBUTE.findall(markup["attributes"])
            }
            kind = given.get("ID", tag) if tag == "Action" else tag
            kinds.add(kind)
            if kind in SERVERS:
                return with_attribute(markup, "server_name", SERVERS[kind])
            if tag == "include" and "path" in given:
                base = self.share(given["ros_pkg"]) if "ros_pkg" in given else source.parent
                included, inner = self.redirect(base / given["path"], (*parents, source.resolve()))
                kinds.update(inner)
                return with_attribute(markup, "path", str(included), dropping="ros_pkg")
            return markup[0]

        text = MARKUP.sub(edit, text)
        self.copies += 1
        copy = self.folder / f"tree_{self.copies}.xml"
        copy.write_bytes(text.encode(*ENCODING))
        return copy, kinds


def with_attribute(markup: re.Match[str], name: str, value: str, dropping: str = "") -> str:
    others = ATTRIBUTE.sub(lambda old: "" if old[1] in (name, dropping) else old[0], markup["attributes"])
    return f'<{markup["tag"]} {name}="{html.escape(value)}"{others}'
