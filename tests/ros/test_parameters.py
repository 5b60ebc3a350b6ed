"""Parameters from files, arguments and services."""

import pytest
import yaml
from harness import ROOT, clearance, pose, room
from rcl_interfaces.srv import DescribeParameters, GetParameterTypes, ListParameters, SetParameters
from rclpy.parameter import parameter_dict_from_yaml_file


def parameter_file(folder, name, sections):
    (folder / name).write_text(yaml.safe_dump(sections, sort_keys=False))
    return "--params-file", folder / name


def radius(metres):
    return {"ros__parameters": {"robot": {"radius": metres}}}


def test_the_bundled_file_holds_every_parameter_at_its_default(robot):
    robot.start()
    groups = yaml.safe_load((ROOT / "config/clearway.yaml").read_text())["/**/clearway"]["ros__parameters"]
    bundled = {f"{group}.{name}": value for group in groups for name, value in groups[group].items()}
    names = robot.call(ListParameters, "clearway/list_parameters").result.names
    assert {name: robot.get(name) for name in names} == {**bundled, "use_sim_time": False}


def test_parameters_describe_themselves(robot):
    robot.start()
    listed = robot.call(ListParameters, "clearway/list_parameters", prefixes=["goal"]).result
    assert "goal.tolerance" in listed.names and listed.prefixes == ["goal"]
    names = ["robot.radius", "node.map_frame"]
    size, frame = robot.call(DescribeParameters, "clearway/describe_parameters", names=names).descriptors
    assert size.floating_point_range[0].to_value == 10 and size.description and frame.read_only
    types = robot.call(GetParameterTypes, "clearway/get_parameter_types", names=names).types
    assert list(types) == [size.type, frame.type] == [3, 4]


def test_an_oversized_call_is_refused(robot):
    robot.start()
    assert "up to 1000" in robot.set("snapshots.folder", "a" * 1_000_001).reason
    for count, answered in (1000, 1000), (1001, 0):
        answer = robot.call(GetParameterTypes, "clearway/get_parameter_types", names=["robot.radius"] * count)
        assert len(answer.types) == answered


def test_a_bad_change_is_refused_with_its_reason(robot):
    robot.start()
    for name, value, reason in [
        ("robot.radius", -1.0, "from 0 to 10 m"),
        ("robot.radius", float("nan"), "from 0 to 10 m"),
        ("robot.radius", [0.3], "from 0 to 10 m"),
        ("robot.raduis", 0.3, "the nearest is robot.radius"),
        ("robot.min_speed", 2.0, "robot.max_speed"),
        ("node.map_frame", "world", "when the node starts"),
    ]:
        result = robot.set(name, value)
        assert not result.successful and reason in result.reason
    assert not robot.set_atomically({"robot.radius": 0.3, "path.spacing": 0.0}).successful
    assert robot.get("robot.radius") == 0.22
    assert robot.set_atomically({"robot.min_speed": 2.0, "robot.max_speed": 3}).successful
    assert robot.get("robot.max_speed") == 3.0


def test_no_plan_for_a_smaller_robot_outlives_the_change(ready):
    assert ready.set("robot.radius", 0.45).successful
    assert clearance(room(), ready.go(9, 1)) >= 0.55 - 1e-9

    for _ in range(20):
        ready.goals.publish(pose(9, 1))
    assert ready.set("robot.radius", 0.6).successful
    accepted = ready.node.get_clock().now().nanoseconds
    ready.goals.publish(pose(50, 1))
    ready.wait(lambda: ready.plans[-1].status == "goal_outside_map")
    *earlier, _ = ready.plans
    for plan in earlier:
        assert plan.status != "ok" or plan.header.stamp.sec * 10**9 + plan.header.stamp.nanosec < accepted


def test_a_larger_robot_withdraws_the_latched_plan(ready):
    assert ready.go(9, 1).status == "ok"
    assert ready.next_plan(lambda: ready.set("robot.radius", 0.6)).status == "no_path"
    ready.wait_for_state("blocked")
    assert ready.go(9, 1).status == "no_path"


def test_a_namespaced_robot_gets_its_own_section(robot, tmp_path):
    own = {"ros__parameters": {"robot.radius": 0.4, "use_sim_time": True}}
    sections = {
        robot.namespace[1:]: {"clearway": own},
        "clearway": radius(0.1),
        "/other/clearway": radius(0.2),
    }
    robot.start(*parameter_file(tmp_path, "fleet.yaml", sections), "-p", "clearway:goal.tolerance:=0.25")
    assert [robot.get(name) for name in ("robot.radius", "use_sim_time", "goal.tolerance")] == [
        0.4,
        True,
        0.25,
    ]


def test_later_sources_win(robot, tmp_path):
    clock = parameter_file(tmp_path, "clock.yaml", {"/**": {"ros__parameters": {"use_sim_time": True}}})
    bundled = "--params-file", ROOT / "config/clearway.yaml"
    robot.start("-p", "robot.radius:=0.5", *bundled, *clock, "-p", "node.base_frame:='base_footprint'")
    values = [robot.get(name) for name in ("robot.radius", "use_sim_time", "node.base_frame")]
    assert values == [0.22, True, "base_footprint"]


def test_a_robot_without_a_section_does_not_start(robot, tmp_path):
    said = robot.refusal(*parameter_file(tmp_path, "one.yaml", {"clearway": radius(0.4)}))
    assert f"{robot.namespace}/clearway" in said and "one.yaml" in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-p", "robot.raduis:=0.3"], "the nearest is robot.radius"),
        (["-p", "robot.radius:=-1"], "from 0 to 10 m"),
        (["-p", "robot.radius=0.3"], "NAME:=VALUE"),
        (["--params-file", "missing.yaml"], "missing.yaml"),
        (["--param-file", "robot.yaml"], "--param-file is not understood"),
        (["-r", "nonsense"], "nonsense"),
    ],
)
def test_a_bad_argument_stops_the_start(robot, arguments, cause):
    assert cause in robot.refusal(*arguments)


def dump(robot, file):
    """Writes what `ros2 param dump` prints."""
    groups = {}
    for name in sorted(robot.call(ListParameters, "clearway/list_parameters").result.names):
        group, _, leaf = name.rpartition(".")
        (groups.setdefault(group, {}) if group else groups)[leaf] = robot.get(name)
    file.write_text(yaml.dump({f"{robot.namespace}/clearway": {"ros__parameters": groups}}))
    return groups


def load(robot, file):
    """Does what `ros2 param load` does, and gives the refusals."""
    parameters = list(parameter_dict_from_yaml_file(str(file)).values())
    results = robot.call(SetParameters, "clearway/set_parameters", parameters=parameters).results
    assert len(results) == len(parameters)
    return [result.reason for result in results if not result.successful]


def test_a_dump_loads_again_whatever_the_order_of_its_values(robot, tmp_path):
    file, again = tmp_path / "dump.yaml", tmp_path / "again.yaml"
    robot.start()
    slow = {"robot.max_speed": 0.04, "robot.min_speed": 0.01, "search.time_limit": 1e-6}
    assert robot.set_atomically({**slow, "robot.footprint": "[[1, 0], [-1, 1], [-1, -1]]"}).successful
    dumped = dump(robot, file)
    assert load(robot, file) == []

    robot.restart()
    assert load(robot, file) == [] and dump(robot, again) == dumped
    robot.restart("-p", "use_sim_time:=true")
    assert load(robot, file) == ["use_sim_time is read only when the node starts"]
    assert dump(robot, again) == {**dumped, "use_sim_time": True}
    robot.restart("--params-file", file)
    assert dump(robot, again) == dumped


@pytest.mark.parametrize("folder", ["a_file/log", "/proc"])
def test_an_unusable_log_folder_is_named(robot, tmp_path, monkeypatch, folder):
    (tmp_path / "a_file").touch()
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / folder))
    said = robot.refusal()
    assert str(tmp_path / folder) in said and "ROS_LOG_DIR" in said and "RCL_RET" not in said
    robot.start("--disable-external-lib-logs")
