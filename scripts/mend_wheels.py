"""Makes the ROS wheels in the running virtual environment fit to build and link against."""

import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy

PREFIX = Path(sys.prefix)


def relocate_include_folders() -> None:
    """The CMake files name the Python and NumPy headers of the machine that built the wheels."""
    for file in PREFIX.glob("share/*/cmake/*.cmake"):
        text = file.read_text()
        text = re.sub(r'/opt/[^;"]*/numpy/_?core/include', lambda _: numpy.get_include(), text)
        text = re.sub(r'/opt/[^;"]*/include/python3\.\d+', lambda _: sysconfig.get_path("include"), text)
        file.write_text(text)


def choose_middleware() -> None:
    """r2r links the library that picks a middleware, and the wheels have only Fast DDS itself."""
    (PREFIX / "lib/librmw_implementation.so").symlink_to("librmw_fastrtps_cpp.so")


def unlink_python() -> None:
    """The C libraries list Python bindings as needed, which cannot load outside an interpreter."""
    for name in ("rcl", "rcl_action", "rcl_lifecycle"):
        library = PREFIX / f"lib/lib{name}.so"
        for needed in subprocess.check_output(["patchelf", "--print-needed", library], text=True).split():
            if "_generator_py" in needed:
                subprocess.check_call(["patchelf", "--remove-needed", needed, library])


if __name__ == "__main__":
    relocate_include_folders()
    choose_middleware()
    unlink_python()
