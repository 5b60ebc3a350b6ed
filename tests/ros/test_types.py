"""The types that the node is built with, real or stand-in, are those of Jazzy's Nav2 on the wire."""

import json
from pathlib import Path

import pytest
from ament_index_python.packages import get_package_share_directory

HERE = Path(__file__).parent
HASHES = dict(line.split() for line in (HERE / "type-hashes.tsv").read_text().splitlines())


@pytest.mark.parametrize("name", HASHES)
def test_type_has_the_hash_of_the_real_one(name):
    package, path = name.split("/", 1)
    description = json.loads(Path(get_package_share_directory(package), f"{path}.json").read_text())
    hashes = {entry["type_name"]: entry["hash_string"] for entry in description["type_hashes"]}
    assert hashes[name] == HASHES[name]


def test_every_stand_in_is_held_to_a_hash():
    folder = HERE.parents[1] / "scripts/stand-ins"
    assert {str(file.relative_to(folder).with_suffix("")) for file in folder.glob("*/*/*")} == set(HASHES)
