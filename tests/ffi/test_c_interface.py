"""The C interface, from C and under the address sanitiser."""

import json
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INTERFACE = ROOT / "tests/ffi/interface.c"


@pytest.fixture(scope="module")
def library():
    build = ["cargo", "build", "--locked", "--workspace", "--lib", "--features", "clearway-ffi/provoke-panic"]
    messages = subprocess.check_output([*build, "--message-format=json"], cwd=ROOT, text=True)
    files = [name for line in messages.splitlines() for name in json.loads(line).get("filenames", [])]
    return next(name for name in files if name.endswith("libclearway_ffi.a"))


def run(source, library, folder):
    program = folder / source.stem
    flags = [
        "-g",
        "-Wall",
        "-Werror",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover",
        f"-I{ROOT}/ffi",
    ]
    subprocess.run(
        ["cc", *flags, source, library, "-lm", "-lpthread", "-ldl", "-o", program],
        check=True,
    )
    return subprocess.check_output([program], text=True, timeout=600)


def test_every_function_works_refuses_and_leaks_nothing(library, tmp_path):
    functions = set(re.findall(r"\bclearway_\w+\(", (ROOT / "ffi/clearway.h").read_text()))
    assert len(functions) > 20 and not [name for name in functions if name not in INTERFACE.read_text()]
    assert run(INTERFACE, library, tmp_path) == ""


def test_the_example_plans(library, tmp_path):
    assert "never nearer an obstacle than 0." in run(ROOT / "examples/plan.c", library, tmp_path)
