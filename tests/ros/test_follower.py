"""When the follower drives and when it stops, on a robot whose wheels spin in the air."""

import math
import signal
import subprocess

import pytest
from clearway.msg import Waypoint, WaypointPath
from geometry_msgs.msg import Polygon, Twist, TwistStamped
from harness import LATCHED, PATIENCE, grid, rectangle, room
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sim.gazebo import Reading
from sim.geometry import Pose
from sim.stack import Stack
from std_srvs.srv import Trigger

ROBOT = ["-p", "robot.radius:=0.22", "-p", "robot.max_speed:=0.5"]
HERE, GOAL = Pose(1, 1), Pose(4, 1)
OPEN_FLOOR = {"angle_increment": math.tau / 36, "range_max": 8.0, "ranges": [math.inf] * 36}


class Rig(Stack):
    milliseconds, here, scan = 1000, HERE, OPEN_FLOOR

    def begin(self, *arguments, follower=True):
        self.node.create_publisher(OccupancyGrid, "map", LATCHED).publish(grid(room()))
        self.start("planner", arguments)
        if follower:
            self.start("follower", [*ROBOT, *arguments])
        self.run(0.5)

    def set_off(self, *arguments):
        self.begin(*arguments)
        self.send_goal(GOAL)
        assert self.run(1.5) == pytest.approx(0.5)

    @property
    def speed(self):
        return self.commands[-1].linear.x if self.commands else 0.0

    def run(self, seconds, without="", scan=None, odometry=None):
        """The commanded speed after so many seconds."""
        for _ in range(round(seconds / 0.05)):
            self.milliseconds += 50
            velocity = (self.speed if odometry is None else odometry, 0.0)
            reading = Reading(self.milliseconds, self.here, self.here, velocity, scan or self.scan)
            self.tick(reading, self.here, without)
        return self.speed

    def log(self):
        return (self.folder / "follower.log").read_text()


@pytest.fixture
def rig(tmp_path, namespace):
    with Rig(tmp_path, namespace) as rig:
        yield rig
    for log in tmp_path.glob("*.log"):
        print(log.read_text())


def test_it_brakes_on_an_empty_plan_and_then_leaves_the_topic_alone(rig):
    cancel = rig.node.create_client(Trigger, "clearway/cancel")
    rig.set_off()
    rig.wait(cancel.service_is_ready)
    rig.call((cancel, Trigger.Request()))
    assert 0.2 < rig.run(0.5) < 0.35
    assert rig.run(0.7) == 0
    count = len(rig.commands)
    rig.run(1)
    assert len(rig.commands) == count


@pytest.mark.parametrize(("topic", "name"), [("scan", "scan"), ("odom", "odometry"), ("tf", "transform")])
def test_it_stops_while_an_input_is_stale(rig, topic, name):
    rig.set_off()
    assert rig.run(0.4, without=topic) > 0.4
    assert rig.run(0.25, without=topic) == 0
    assert any("stopping" in line and name in line for line in rig.log().splitlines())
    assert rig.run(1.5) > 0.4


def test_a_lidar_that_reports_only_errors_is_stale(rig):
    rig.set_off()
    assert rig.run(0.65, scan=OPEN_FLOOR | {"ranges": [math.nan] * 36}) == 0


@pytest.mark.parametrize("speed", [20.0, -3.0, math.nan])
def test_wild_odometry_takes_no_command_outside_the_limits(rig, speed):
    rig.set_off()
    rig.run(0.05, odometry=speed)
    assert rig.run(0.5) == pytest.approx(0.5)
    assert rig.run(0.65, odometry=speed) == 0 and "far beyond the robot's limits" in rig.log()
    assert all(0 <= command.linear.x <= 0.5 for command in rig.commands)


def ahead(reading):
    return OPEN_FLOOR | {"ranges": [reading] * 4 + [math.inf] * 29 + [reading] * 3}


@pytest.mark.parametrize(
    ("scan", "cause"),
    [
        (ahead(math.nan), "scan.dropout_is_free"),
        (ahead(-math.inf), "floor ahead"),
        (ahead(-math.inf) | {"range_min": 0.3}, ""),
        (OPEN_FLOOR | {"range_max": math.nan}, "range_max NaN"),
    ],
)
def test_it_stops_for_a_lidar_that_cannot_show_the_way_free(rig, scan, cause):
    rig.set_off()
    assert rig.run(1.7, scan=scan) == 0 and cause in rig.log()
    # It may first try to step aside, which this robot cannot.
    open_again = OPEN_FLOOR | {"range_min": scan.get("range_min", 0.0)}
    assert any(rig.run(0.5, scan=open_again) > 0.4 for _ in range(16))


def test_a_lidar_that_reports_no_echo_as_nan_serves_once_that_is_said(rig):
    rig.set_off("-p", "scan.dropout_is_free:=true")
    assert rig.run(2, scan=OPEN_FLOOR | {"ranges": [math.nan] * 36}) == pytest.approx(0.5)


def test_it_stands_while_a_configured_sensor_has_sent_nothing(rig):
    rig.begin("-p", "node.cloud_topic:=points")
    rig.send_goal(GOAL)
    assert rig.run(1.5) == 0 and "no usable scan has arrived on points" in rig.log()


def test_without_a_scan_topic_it_drives_blind_and_says_so(rig):
    rig.set_off("-p", "node.scan_topic:=''")
    assert rig.run(1, without="scan") == pytest.approx(0.5) and "node.scan_topic is empty" in rig.log()


@pytest.mark.parametrize("is_guarded", [False, True])
def test_it_backs_up_out_of_sight_only_if_the_base_guards_its_rear(rig, is_guarded):
    body = "robot.footprint:='[[0.9, 0.3], [-0.6, 0.3], [-0.6, -0.3], [0.9, -0.3]]'"
    settings = [body, "robot.allow_reverse:=true", "robot.min_turning_radius:=2.0"]
    settings.append(f"follow.rear_guarded:={is_guarded}")
    rig.scan = OPEN_FLOOR | {"angle_min": -0.75 * math.pi, "ranges": [math.inf] * 28}
    rig.here = Pose(3, 1)
    rig.begin(*(word for setting in settings for word in ("-p", setting)))
    rig.send_goal(Pose(1.5, 1))
    assert (rig.run(1) < -0.1) == is_guarded
    assert is_guarded or ("follow.rear_guarded" in rig.log() and not any(c.linear.x for c in rig.commands))


def test_it_drives_on_after_the_clock_jumps_back(rig):
    rig.milliseconds = 60_000
    rig.set_off()
    rig.milliseconds = 1000
    assert rig.run(0.05) == 0
    assert rig.run(3) > 0.4


def test_an_input_that_stays_away_fails_the_goal(rig):
    rig.set_off("-p", "replan.patience:=1.0")
    rig.run(2, without="odom")
    rig.wait(lambda: rig.statuses[-1].state == "failed")
    assert "odometry" in rig.statuses[-1].message


def test_it_stops_while_the_planner_is_silent(rig):
    rig.set_off()
    planner = rig.running.pop("planner")
    planner.process.send_signal(signal.SIGSTOP)
    try:
        assert rig.run(0.6) > 0.4
        assert rig.run(1.6) == 0 and "silent" in rig.log()
    finally:
        planner.process.send_signal(signal.SIGCONT)
    rig.running["planner"] = planner
    rig.wait(lambda: rig.run(0.05) > 0.4)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_stops_the_robot_when_it_exits(rig, number):
    rig.set_off()
    assert rig.signal("follower", number) == 0
    rig.wait(lambda: rig.commands[-1] == Twist())


def test_it_ignores_a_plan_from_before_it_started(rig):
    rig.begin(follower=False)
    rig.send_goal(GOAL)
    rig.start("follower", ROBOT)
    rig.wait(lambda: rig.run(0.05) or "ignored a plan" in rig.log())
    rig.run(1)
    assert rig.plans[-1].waypoints and not rig.commands
    rig.send_goal(GOAL)
    assert rig.run(1) > 0.4


def test_without_progress_it_asks_for_a_new_plan_and_then_fails_the_goal(rig):
    rig.set_off("-p", "follow.patience:=1.0")
    assert len(rig.plans) == 1
    rig.run(3.5)
    assert [plan.status for plan in rig.plans] == ["ok", "ok"]
    assert rig.run(5) == 0
    assert (rig.statuses[-1].state, rig.statuses[-1].cause) == ("failed", "abandoned")
    assert "no progress" in rig.statuses[-1].message


@pytest.mark.parametrize(
    ("fields", "cause"), [({"x": math.nan}, "not finite"), ({"direction": -1}, "backs up")]
)
def test_it_refuses_a_plan_that_it_cannot_drive(rig, fields, cause):
    rig.set_off()
    plan = WaypointPath(header=rig.plans[-1].header, goal_id=rig.plans[-1].goal_id)
    plan.waypoints = [Waypoint(**fields)]
    rig.node.create_publisher(WaypointPath, "plan_waypoints", LATCHED).publish(plan)
    rig.wait(lambda: rig.statuses[-1].state == "failed")
    assert cause in rig.statuses[-1].message and rig.run(1.2) == 0


def test_it_refuses_a_plan_for_a_smaller_body(rig):
    rig.begin(follower=False)
    rig.start("follower", [*ROBOT, "-p", "robot.radius:=0.6"])
    rig.run(0.5)
    rig.send_goal(GOAL)
    rig.wait(lambda: rig.run(0.05) or rig.statuses[-1].state == "failed")
    assert not rig.commands and all(body in rig.statuses[-1].message for body in ("0.22 m", "0.6 m"))


def test_it_learns_of_a_body_that_is_set_on_the_planner_alone(rig):
    rig.set_off()
    parameters = [Parameter("robot.radius", value=0.3).to_parameter_msg()]
    rig.call((rig.barriers["planner"], SetParameters.Request(parameters=parameters)))
    rig.wait(lambda: "plans for a radius of 0.3 m" in rig.log())
    assert rig.run(1) > 0.4


def test_it_guards_a_footprint_from_the_topic(rig):
    # The planner is blind, so that only the follower can stop for the post.
    rig.set_off("-r", "clearway:scan:=elsewhere")
    post = OPEN_FLOOR | {"ranges": [0.8 if beam == 4 else math.inf for beam in range(36)]}
    assert rig.run(1, scan=post) > 0.25, "the round robot may slow down for it, but has room"
    footprints = rig.node.create_publisher(Polygon, "footprint", LATCHED)
    footprints.publish(rectangle(0.6, 0.55))
    rig.wait(lambda: rig.parameter("robot.footprint") and len(rig.plans) > 1 and rig.plans[-1].waypoints)
    assert rig.run(1.5, scan=post) == 0
    assert rig.run(1) > 0.2
    footprints.publish(Polygon())
    rig.wait(lambda: "3 to 64 corners" in rig.log())
    assert rig.parameter("robot.footprint").startswith("[[0.6, 0.55], ")


def test_it_sends_stamped_commands_on_request(rig):
    stamped = []
    rig.node.create_subscription(TwistStamped, "stamped", stamped.append, 10)
    rig.begin("-p", "follow.stamped:=true", "-r", "cmd_vel:=stamped")
    rig.send_goal(GOAL)
    rig.wait(lambda: rig.run(0.05) or stamped)
    assert stamped[0].header.frame_id == "base_link" and stamped[0].header.stamp.sec >= 1
    assert stamped[0].twist.linear.x > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (ROBOT[2:], "robot.radius is not set"),
        (ROBOT[:2], "robot.max_speed is not set"),
    ],
)
def test_it_refuses_to_start(arguments, cause):
    done = subprocess.run(
        ["follower", "--ros-args", *arguments], capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 2 and cause in done.stderr
