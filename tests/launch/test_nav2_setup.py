"""What nav2.launch.py makes of a user's Nav2 parameter file and behavior trees."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from nav2_setup import SetupError
from nav2_setup.parameter_file import ParameterFile
from nav2_setup.prepare import STOCK_TREES, prepare

ROOT = Path(__file__).parents[2]
COSTMAP, CONTROLLER = "global_costmap/global_costmap", "controller_server"
TO_POSE, THROUGH_POSES = STOCK_TREES
RPP = "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController"
HYBRID = "nav2_smac_planner::SmacPlannerHybrid"
LATTICE = "nav2_smac_planner::SmacPlannerLattice"
MPPI = "nav2_mppi_controller::MPPIController"
SHIM = "nav2_rotation_shim_controller::RotationShimController"
FILE = """\
# A small robot, 0.6 m across
controller_server:
  ros__parameters:
    FollowPath:
      plugin: "dwb_core::DWBLocalPlanner"
      max_vel_x: 0.4
      max_speed_xy: 0.4
global_costmap:
  global_costmap:
    ros__parameters:
      robot_radius: 0.3
"""


def tree(body):
    return f'<root BTCPP_format="4"><BehaviorTree ID="Main">{body}</BehaviorTree></root>'


class User:
    """A folder with the user's files, and an installed bt_navigator with two trees."""

    def __init__(self, folder):
        self.folder = folder
        for name, node in zip(STOCK_TREES.values(), ("ToPose", "ThroughPoses"), strict=True):
            self.save(f"nav2_bt_navigator/behavior_trees/{name}", tree(f"<ComputePath{node}/>"))

    def save(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def share(self, package):
        return ROOT if package == "clearway" else self.folder / package

    def launch(self, changes=None, text=FILE, namespace="", use_sim_time=False):
        """Clearway's parameters, once `changes` have replaced whole sections of the file."""
        if changes:
            sections = yaml.safe_load(text)
            sections[COSTMAP] = sections.pop("global_costmap")["global_costmap"]
            sections |= {node: {"ros__parameters": values} for node, values in changes.items()}
            text = yaml.safe_dump(sections, sort_keys=False)
        file = ParameterFile(self.save("params.yaml", text), lambda text: text.replace("$(var r)", "0.45"))
        self.prepared = prepare(file, namespace, use_sim_time, self.share, self.folder)
        self.log = "\n".join(self.prepared.notes)
        return ParameterFile(self.prepared.clearway_file).node("clearway").values

    def tree_in_use(self, name=TO_POSE):
        return Path(ParameterFile(self.prepared.nav2_file).node("bt_navigator").text(name))

    def launch_tree(self, content):
        self.launch({"bt_navigator": {TO_POSE: str(self.save("my trees/main.xml", content))}})
        return self.tree_in_use()


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


def test_what_the_file_leaves_out_takes_nav2s_default(user):
    assert user.launch() == {
        "nav2.enabled": True,
        "nav2.controller_max_speed": 0.4,
        "nav2.least_speed_limit": 0.1,
        "nav2.footprint_padding": 0.01,
        "robot.footprint": "",
        "robot.radius": 0.3,
        "robot.safety_margin": 0.11,
        "node.map_frame": "map",
        "node.base_frame": "base_link",
        "map.allow_unknown": True,
        "goal.tolerance": 0.5,
        "use_sim_time": False,
    }


def test_what_the_file_says_is_taken(user):
    frames = {"global_frame": "site", "robot_base_frame": "axle"}
    values = user.launch(
        {
            COSTMAP: {"robot_radius": "$(var r)", "footprint_padding": "5e-2", "footprint": "[]", **frames},
            "planner_server": {"planner_plugins": ["Own"], "Own": {"tolerance": 0, "allow_unknown": False}},
        }
    )
    assert (values["robot.radius"], values["robot.safety_margin"]) == (0.45, 0.15)
    assert (values["node.map_frame"], values["node.base_frame"]) == ("site", "axle")
    assert (values["goal.tolerance"], values["map.allow_unknown"]) == (0, False)


def test_a_planner_from_elsewhere_leaves_clearways_defaults(user):
    values = user.launch({"planner_server": {"GridBased.plugin": "acme::Planner"}})
    assert not {"goal.tolerance", "map.allow_unknown"} & set(values)


@pytest.mark.parametrize(
    "text", ["[[0.4, 0.3], [0.4, -0.3], [-0.2, 0]]", " [ [.4 .3] [+4e-1,-.3],\n[-0.2, 0], ]\n"]
)
def test_a_footprint_outranks_the_radius(user, text):
    values = user.launch({COSTMAP: {"footprint": text, "robot_radius": 0.1}})
    assert values["robot.footprint"] == "[[0.4, 0.3], [0.4, -0.3], [-0.2, 0.0]]"


def test_a_car_keeps_its_turning_radius(user):
    car = {"minimum_turning_radius": 1.2, "motion_model_for_search": "REEDS_SHEPP"}
    values = user.launch({"planner_server": {"GridBased": {"plugin": HYBRID, **car}}})
    assert (values["robot.min_turning_radius"], values["robot.allow_reverse"]) == (1.2, True)


def test_clearways_controller_must_know_of_the_car_and_decides_on_reversing(user):
    car = {"planner_server": {"GridBased": {"plugin": HYBRID, "motion_model_for_search": "REEDS_SHEPP"}}}
    own = {"plugin": "clearway::Controller", "robot.max_speed": 0.5}
    with pytest.raises(SetupError, match=r"set FollowPath\.robot\.min_turning_radius"):
        user.launch(car | {CONTROLLER: {"FollowPath": own}})
    user.launch(car | {CONTROLLER: {"FollowPath": own}, "clearway": {"robot.min_turning_radius": 0.0}})
    own |= {"robot.min_turning_radius": 0.9, "robot.allow_reverse": False}
    values = user.launch(car | {CONTROLLER: {"FollowPath": own}})
    assert (values["robot.min_turning_radius"], values["robot.allow_reverse"]) == (0.9, False)


def test_a_car_is_known_by_its_lattice_or_its_controller(user):
    def radius(changes):
        return user.launch(changes).get("robot.min_turning_radius")

    for model, expected in ("ackermann", 1.0), ("diff", 0.0):
        file = user.save(
            "a.json", json.dumps({"lattice_metadata": {"motion_model": model, "turning_radius": 1}})
        )
        assert (
            radius({"planner_server": {"GridBased": {"plugin": LATTICE, "lattice_filepath": str(file)}}})
            == expected
        )
    assert radius({"planner_server": {"GridBased.plugin": LATTICE}}) == 0.5
    mppi = {"plugin": MPPI, "vx_max": 0.5, "AckermannConstraints": {"min_turning_r": 0.7}}
    assert radius({CONTROLLER: {"FollowPath": {**mppi, "motion_model": "Ackermann"}}}) == 0.7
    assert radius({CONTROLLER: {"FollowPath": {**mppi, "motion_model": "DiffDrive"}}}) is None


def test_the_keepout_filters_mask_is_taken_unless_clearway_has_its_own(user):
    zones = {"plugin": "nav2_costmap_2d::KeepoutFilter", "filter_info_topic": "/info"}
    costmap = {COSTMAP: {"robot_radius": 0.3, "filters": ["zones"], "zones": zones}}
    values = user.launch(costmap)
    assert (values["node.keepout_info_topic"], values["nav2.keepout_filter"]) == ("/info", True)
    values = user.launch({**costmap, "clearway": {"map.keepout_file": "zones.yaml"}})
    assert not {"node.keepout_info_topic", "nav2.keepout_filter"} & set(values)


@pytest.mark.parametrize(
    ("server", "top", "least"),
    [
        ({"FollowPath": {"plugin": RPP, "desired_linear_vel": 0.7}}, 0.7, 0.1),
        ({"FollowPath": {"plugin": MPPI, "vx_max": 0.6}}, 0.6, 0.1),
        ({"FollowPath": {"plugin": SHIM, "primary_controller": MPPI, "vx_max": 0.6}}, 0.6, 0.1),
        ({"FollowPath": {"max_speed_xy": 0.8, "max_vel_x": 0.4}}, 0.8, 0.2),
        (
            {
                "controller_plugins": ["Fast", "Slow"],
                "Fast": {"plugin": MPPI, "vx_max": 1.5},
                "Slow": {"plugin": RPP, "desired_linear_vel": 0.5},
                "progress_checker_plugins": ["lax", "strict"],
                "lax": {"movement_time_allowance": 60},
                "strict": {"required_movement_radius": 0.3, "movement_time_allowance": 2},
            },
            0.5,
            0.3,
        ),
    ],
)
def test_speeds_suit_every_controller_and_progress_checker(user, server, top, least):
    values = user.launch({CONTROLLER: server})
    assert (values["nav2.controller_max_speed"], values["nav2.least_speed_limit"]) == (top, least)


def test_limits_go_where_the_controller_listens(user):
    user.launch({"/**": {"speed_limit_topic": "limits"}})
    assert user.prepared.speed_limit_topic == "limits"


@pytest.mark.parametrize(
    ("topic", "enabled", "expected"),
    [("/info", True, "/info"), ("info", True, "global_costmap/info"), ("/info", False, None)],
)
def test_a_speed_filters_mask_is_read_too(user, topic, enabled, expected):
    slow = {"plugin": "nav2_costmap_2d::SpeedFilter", "filter_info_topic": topic, "enabled": enabled}
    values = user.launch({COSTMAP: {"robot_radius": 0.3, "filters": ["keepout", "slow"], "slow": slow}})
    assert values.get("node.speed_info_topic") == expected


def test_the_clock_is_the_one_that_nav2_ends_up_with(user):
    assert user.launch(use_sim_time=True)["use_sim_time"] is True
    assert user.launch({"planner_server": {"use_sim_time": True}})["use_sim_time"] is True
    assert user.launch({"/**": {"use_sim_time": False}}, use_sim_time=True)["use_sim_time"] is False


def test_a_nodes_own_section_outranks_a_wildcard_wherever_it_stands(user):
    values = user.launch({"/**": {"robot_radius": 0.1, "robot_base_frame": "axle"}})
    assert (values["robot.radius"], values["node.base_frame"]) == (0.3, "axle")


@pytest.mark.parametrize("section", ["clearway", "/**/clearway", "/fleet/one/clearway", "/**"])
def test_the_clearway_section_tunes_and_supplies(user, section):
    own = {"robot": {"safety_margin": 0.2}, "goal.tolerance": 0.1, "nav2.controller_max_speed": 0.9}
    others = {"/fleet/two/clearway": {"path.spacing": 1}, CONTROLLER: {"FollowPath.plugin": "acme::Pilot"}}
    values = user.launch({section: own, **others}, namespace="fleet/one")
    assert (values["robot.safety_margin"], values["goal.tolerance"]) == (0.21, 0.1)
    assert values["nav2.controller_max_speed"] == 0.9
    assert "path.spacing" not in values
    assert not any(key.startswith("/") for key in yaml.safe_load(user.prepared.nav2_file.read_text()))


def test_clearway_takes_the_file_and_still_catches_a_misspelling(user):
    def plan(changes):
        user.launch(changes)
        command = ["clearway", "plan", ROOT / "maps/warehouse.yaml", "--start", "2,2", "--goal", "3,2"]
        options = ["--format", "json", "--params", user.prepared.clearway_file]
        return subprocess.run([*command, *options], capture_output=True, text=True, timeout=120)

    result = plan({"/**": {"bond_heartbeat_period": 0.1}, "clearway": {"robot.max_speed": 0.07}})
    assert max(point["speed_limit"] for point in json.loads(result.stdout)["waypoints"]) == 0.07
    assert "the nearest is robot.safety_margin" in plan({"clearway": {"safety_margin": 0.3}}).stderr


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({COSTMAP: {"resolution": 0.05}}, "neither robot_radius nor footprint"),
        ({COSTMAP: {"robot_radius": "0,3"}}, "robot_radius of global_costmap.* must be a number"),
        ({COSTMAP: {"robot_radius": float("nan")}}, "must be a number"),
        ({COSTMAP: {"robot_radius": 0.3, "publish_frequency": 0.0}}, "publish_frequency .* above 0"),
        ({COSTMAP: {"footprint": [[1, 1], [1, 0], [0, 0]]}}, "text in quotes"),
        ({COSTMAP: {"footprint": "[[1, 1], [1, 0]]", "robot_radius": 0.1}}, "three or more corners"),
        ({COSTMAP: {"footprint": "[[1, 1], [1, 0], [0, 0], [0, 1,5]]"}}, "three or more corners"),
        ({COSTMAP: {"footprint": "[[1, 1], [1, 0], [0, 0], [0, w]]"}}, "three or more corners"),
        ({CONTROLLER: {"FollowPath.plugin": MPPI}}, "does not set FollowPath.vx_max"),
        ({CONTROLLER: {"FollowPath.plugin": SHIM}}, "does not set FollowPath.primary_controller"),
        ({CONTROLLER: {"FollowPath.max_speed_xy": -1.0}}, "max_speed_xy .* above 0"),
        ({CONTROLLER: {"FollowPath.plugin": "acme::Pilot"}}, "set nav2.controller_max_speed"),
        ({"/**": {"progress_checker.plugin": "acme::Checker"}}, "set nav2.least_speed_limit"),
        ({"planner_server": {"GridBased.lattice_filepath": "gone.json"}}, "set robot.min_turning_radius"),
        ({"clearway": {"robot.radius": 0.22}}, "robot.radius to 0.22, but .* 0.3"),
        ({"clearway": {"robot.footprint": "[[0.1, 0], [0, 0.1], [0, 0]]"}}, "sets robot.footprint"),
        ({"clearway": {"nav2.controller_max_speed": 1.0}}, "controller_max_speed to 1.0, but .* 0.4"),
        ({"clearway": {"robot.safety_margin": -0.01}}, "0 or more"),
        ({"bt_navigator": {TO_POSE: "gone.xml"}}, "gone.xml cannot be read"),
    ],
)
def test_nothing_needed_is_guessed(user, changes, message):
    with pytest.raises(SetupError, match=message):
        user.launch(changes)


@pytest.mark.parametrize(
    "saved",
    [
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.encode("utf-16"),
        f"---\n{FILE}amcl:\n  ros__parameters:\n...\n",
        FILE.replace("controller_server:", "/controller_server:").replace("0.3", "3e-1  # m"),
        FILE.replace("global_costmap:\n  global_costmap:", "/**/global_costmap:"),
        FILE.replace("0.4", "&speed 0.4", 1).replace("xy: 0.4", "xy: *speed"),
    ],
)
def test_a_file_as_users_save_it_gives_the_same(user, saved):
    assert user.launch(text=saved) == user.launch()


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (FILE.replace("      robot_radius", "\trobot_radius"), "line 11"),
        (FILE + "clearway:\n  robot.safety_margin: 0.3\n", "clearway/robot.safety_margin is outside"),
        ("", "neither robot_radius nor footprint"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(user, saved, message):
    with pytest.raises(SetupError, match=message):
        user.launch(text=saved)


def test_nav2_gets_its_own_file_with_redirected_trees_and_whole_costmaps(user):
    user.launch()
    for name, action in ((TO_POSE, "to_pose"), (THROUGH_POSES, "through_poses")):
        node = ElementTree.parse(user.tree_in_use(name)).find("BehaviorTree/*")
        assert node.attrib == {"server_name": f"clearway/compute_path_{action}"}
    written = yaml.safe_load(user.prepared.nav2_file.read_text())
    del written["bt_navigator"]
    assert written == yaml.safe_load(f"{FILE}      always_send_full_costmap: true")


@pytest.mark.parametrize(
    "node",
    [
        '<ComputePathToPose goal="{goal}"/>',
        "<ComputePathToPose\r\n\tserver_name = 'compute_path_to_pose' goal='{goal}'></ComputePathToPose>",
        '<Action ID="ComputePathToPose" name="a > b" goal="{goal}" server_name=""/>',
    ],
)
def test_a_planning_node_is_found_however_it_is_written(user, node):
    found = ElementTree.parse(user.launch_tree(tree(node))).find("BehaviorTree/*")
    assert (found.get("server_name"), found.get("goal")) == ("clearway/compute_path_to_pose", "{goal}")


def test_the_rest_of_a_tree_is_kept_byte_for_byte(user):
    rest = (
        '<!-- 90° -- <ComputePathToPose/> -->\r\n<Script code="near := a < 1 && b"/>'
        '<RecoveryNode name="ComputePathToPose"/><ComputePathToPoseFast/>'
        '<TreeNodesModel><Action ID="ComputePathToPose"/></TreeNodesModel>'
    ).encode("cp1252")
    assert user.launch_tree(rest).read_bytes() == rest
    assert "main.xml has no planning node" in user.log


def test_included_trees_are_redirected_too(user):
    user.save("my trees/parts/a&b.xml", '<root><include ros_pkg="acme" path="plan.xml"/></root>')
    user.save("acme/plan.xml", tree("<ComputePathToPose/><SmoothPath/>"))
    path = user.launch_tree('<root><include path="parts/a&amp;b.xml"/></root>')
    for _ in range(2):
        (path,) = ElementTree.parse(path).find("include").attrib.values()
    assert "clearway/compute_path_to_pose" in Path(path).read_text()
    assert "no longer certified" in user.log


def test_trees_that_cannot_use_clearway_are_refused(user):
    with pytest.raises(SetupError, match="includes itself"):
        user.launch_tree('<root><include path="main.xml"/></root>')
    idle = str(user.save("idle.xml", tree("<Wait/>")))
    with pytest.raises(SetupError, match="neither of bt_navigator's behavior trees"):
        user.launch({"bt_navigator": {TO_POSE: idle, THROUGH_POSES: idle}})
