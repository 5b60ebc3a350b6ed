"""Child processes that cannot outlive this one."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# Seconds of wall time after which a process counts as hung. Nothing else depends on the wall clock.
PATIENCE = 120.0


class SimulationError(Exception):
    """The simulation cannot start or go on."""


class Child:
    def __init__(self, process: subprocess.Popen[str], log: Path) -> None:
        self.process, self.log = process, log

    def death(self) -> SimulationError:
        last_words = "\n".join(self.log.read_text(errors="replace").splitlines()[-10:])
        return SimulationError(f"{self.log.stem} has ended:\n{last_words}")


@contextmanager
def child(command: list[str], log: Path, **options: Any) -> Iterator[Child]:
    # The kernel ends it even if this process is killed.
    tied = ["setpriv", "--pdeathsig", "KILL", "--", *command]
    with log.open("w") as file:
        process = subprocess.Popen(tied, text=True, **{"stdout": file, "stderr": file, **options})
    try:
        yield Child(process, log)
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def clearway(*arguments: str | Path) -> str:
    """What the command line prints, even of a plan that failed."""
    done = subprocess.run(["clearway", *arguments], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SimulationError(done.stderr.strip())
    return done.stdout
