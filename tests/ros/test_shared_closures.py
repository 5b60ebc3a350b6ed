"""Two planners and one closures file."""

import pytest
import yaml
from clearway.msg import Closure
from clearway.srv import AddClosure
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Point
from harness import Robot, door_of, two_doors
from test_zones import add, listed, remove

CORNER = [Point(x=0.0, y=5.0), Point(x=1.0, y=5.0), Point(x=1.0, y=6.0)]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "site").mkdir()
    return tmp_path / "site" / "closures.yaml"


@pytest.fixture
def pair(robot, tmp_path, file):
    other = Robot(f"{robot.namespace}_other", tmp_path / "other.log")
    try:
        for each in robot, other:
            each.start("-p", f"map.closures_file:={file}")
            assert not add(each, name="").success
        yield robot, other
    finally:
        other.close()


def send(robot, name):
    request = AddClosure.Request(closure=Closure(name=name, polygon=CORNER))
    return robot.clients["clearway/add_closure"].call_async(request)


def saved(file):
    return {closure["name"] for closure in yaml.safe_load(file.read_text())["closures"]}


def test_nothing_acknowledged_is_lost(pair, file):
    names = set()
    for turn in range(10):
        asked = [(each, f"{each.namespace} {turn} {number}") for number in range(5) for each in pair]
        for each, call in [(each, send(each, name)) for each, name in asked]:
            each.wait(call.done)
            assert call.result().success
        names |= {name for _, name in asked}
    assert saved(file) == names and len(names) == 100
    for each in pair:
        each.wait(lambda each=each: set(listed(each)) == names)


def test_each_obeys_the_other_and_outlives_a_spoilt_file(pair, file):
    driver, other = pair
    driver.give_room(two_doors())
    assert door_of(driver.go(9, 1)) == "near"
    assert door_of(driver.next_plan(lambda: add(other))) == "far"

    good = file.read_text()
    file.write_text("version: 9")
    assert driver.wait_for_health("closures", "version 9").level == DiagnosticStatus.WARN
    assert list(listed(driver)) == ["spill"]
    file.write_text(good)
    driver.wait_for_health("closures", "1 in force")
    assert door_of(driver.next_plan(lambda: remove(other, "spill"))) == "near"


def test_a_kill_leaves_neither_litter_nor_a_lock(pair, file):
    victim, survivor = pair
    calls = {str(number): send(victim, str(number)) for number in range(200)}
    # A service keeps only its newest requests, so any one of these may be dropped.
    victim.wait(lambda: sum(call.done() for call in calls.values()) >= 5)
    victim.process.kill()
    victim.process.wait()
    # What a kill leaves on a file system that has no unnamed files.
    (file.parent / ".closures.yaml.clearway-draft").write_text("version: 1\nclos")
    survivor.wait(lambda: list(file.parent.iterdir()) == [file])
    assert add(survivor).success
    assert saved(file) >= {"spill", *(name for name, call in calls.items() if call.done())}
