"""A Nav2 parameter file, read as Nav2's bringup reads it."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from . import SetupError

SECTION_KEY = "ros__parameters"
Values = dict[str, Any]
Expand = Callable[[str], str]


@dataclass
class Parameters:
    """One node's values, by dotted name. A getter without a default demands the value."""

    node: str
    values: Values
    expand: Expand

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def get(self, name: str, default: Any = None) -> Any:
        value = self.values.get(name, default)
        if value is None:
            raise SetupError(f"{self.node} does not set {name}")
        return self.expand(value) if isinstance(value, str) else value

    def as_text(self) -> dict[str, str]:
        """A list is its items with spaces between them."""
        items = {name: value if isinstance(value, list) else [value] for name, value in self.values.items()}
        return {name: " ".join(self.expand(str(item)) for item in value) for name, value in items.items()}

    def refusal(self, name: str, wanted: str) -> SetupError:
        return SetupError(f"{name} of {self.node} must be {wanted}, not {self.get(name)!r}")

    def number(self, name: str, default: float | None = None) -> float:
        # PyYAML leaves 1e-2 as text, and so does a substitution.
        number = as_number(str(self.get(name, default)))
        if number is None:
            raise self.refusal(name, "a number")
        return number

    def positive(self, name: str, default: float | None = None) -> float:
        number = self.number(name, default)
        if number <= 0:
            raise self.refusal(name, "above 0")
        return number

    def flag(self, name: str, default: bool | None = None) -> bool:
        text = str(self.get(name, default)).lower()
        if text not in ("true", "false"):
            raise self.refusal(name, "true or false")
        return text == "true"

    def text(self, name: str, default: str | None = None) -> str:
        value = self.get(name, default)
        if not isinstance(value, str):
            raise self.refusal(name, "text in quotes")
        return value

    def names(self, name: str, default: list[str]) -> list[str]:
        value = self.get(name, default)
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise self.refusal(name, "a list of names")
        return [self.expand(item) for item in value]


class ParameterFile:
    """`expand` resolves launch substitutions, such as $(find-pkg-share …), in the values that are read."""

    def __init__(self, path: Path, expand: Expand = str) -> None:
        try:
            with path.open("rb") as file:
                self.document = yaml.safe_load(file)
        except (OSError, yaml.YAMLError) as error:
            raise SetupError(f"it cannot be read: {error}") from error
        self.expand = expand
        self.sections = list(find_sections(self.document, ""))

    def sections_for(self, *names: str) -> list[tuple[str, Values]]:
        return [(nodes, values) for nodes, values in self.sections if any(matches(nodes, n) for n in names)]

    def node(self, name: str, *aliases: str) -> Parameters:
        """Names are relative: the bringup moves the whole file into the robot's namespace."""
        sections = self.sections_for(name, *aliases)
        values = {key: value for _, section in sections for key, value in flatten(section)}
        return Parameters(name, values, self.expand)

    def set(self, node: str, values: Values) -> None:
        # A composed node is handed only one section of its own name, so a second must not be added.
        own = [section for nodes, section in self.sections if nodes == f"/{node}"]
        if own:
            own[-1].update(values)
        else:
            self.document[node] = {SECTION_KEY: values}

    def fit_under_namespace(self) -> None:
        """The bringup nests the file under the namespace, where ROS refuses a leading slash."""
        for key in list(self.document):
            if re.fullmatch(r"/\*.*|.*/clearway", str(key)):
                self.document[key.lstrip("/")] = self.document.pop(key)

    def write(self, path: Path) -> None:
        path.write_text(yaml.safe_dump(self.document))


def as_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def find_sections(tree: Any, nodes: str) -> Iterator[tuple[str, Values]]:
    """In rising precedence. The bringup sorts the keys, which puts wildcards first."""
    if tree is None:
        return
    if not isinstance(tree, dict):
        place = nodes.lstrip("/") or "the text"
        raise SetupError(f"{place} is outside any section; parameters go under a node and then {SECTION_KEY}")
    for key in sorted(tree, key=str):
        if key == SECTION_KEY and isinstance(tree[key], dict):
            yield nodes, tree[key]
        else:
            yield from find_sections(tree[key], f"{nodes}/{str(key).strip('/')}")


def flatten(values: Values, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", value


def matches(nodes: str, name: str) -> bool:
    """`*` stands for one part of a node's name, and `**` for any number."""
    wildcards = {"*": "/[^/]+", "**": "(/[^/]+)*"}
    pattern = "".join(wildcards.get(part, f"/{re.escape(part)}") for part in nodes.split("/")[1:])
    return re.fullmatch(pattern, f"/{name}") is not None
