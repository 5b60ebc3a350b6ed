"""Long use, floods, a clock that jumps back, and peers that come and go."""

import itertools
import math

import pytest
from actions import ABORTED, SUCCEEDED, navigate, to_pose
from harness import REQUIRED, Robot, clearance, grid, pose, position, room, transform, two_doors
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from soak.trials import soak


def test_a_short_soak_answers_every_goal_in_flat_memory():
    figures = soak(goals=600, seconds=0, idle=1.0)
    assert not figures.failures
    # Keeping the last 400 results would take over 15 MB.
    assert figures.megabytes[-1] < max(figures.megabytes[:200]) + 6
    # A server that spins on its expired goals takes a whole core.
    assert figures.idle_cpu < 0.1


def test_goals_beyond_the_queue_are_refused_and_the_rest_answered(robot):
    robot.start("-p", "node.wait:=600")
    client = to_pose(robot)
    handles = [client.send(goal=pose(1.5, 1)) for _ in range(258)]
    for handle in handles[256:]:
        refused = client.outcome(handle)
        assert (refused.status, refused.error_code) == (ABORTED, 200) and "busy" in refused.error_msg
    results = [handle.get_result_async() for handle in handles[:256]]
    robot.give_room()
    assert {client.settle(result).status for result in results} == {SUCCEEDED}


def test_after_a_flood_of_goals_maps_and_scans_the_newest_of_each_counts(ready):
    scans = ready.node.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
    ready.connect(scans.get_subscription_count)
    maps = itertools.cycle([grid(two_doors()), grid(room(door=False)), grid(room()[:, :150].copy())])
    for turn in range(1000):
        scan = LaserScan(angle_increment=0.01, range_max=10.0, ranges=[2.0 if turn % 2 else math.inf] * 600)
        scan.header.frame_id = "base_link"
        scans.publish(scan)
        ready.maps.publish(next(maps))
        ready.goals.publish(pose(7, 1 + turn % 4))
    last = room()[:, :199].copy()
    ready.maps.publish(grid(last))
    # Topics keep no order among themselves, so this goal suits every map and scan.
    ready.goals.publish(pose(2, 2))
    ready.wait_for_health("map", "199 × 120")
    ready.wait(lambda: ready.plans and [position(at) for at in ready.plans[-1].waypoints[-1:]] == [(2, 2)])
    assert ready.trigger("clear_obstacles").success
    ready.goals.publish(pose(9, 1))
    ready.wait(lambda: [position(at) for at in ready.plans[-1].waypoints[-1:]] == [(9, 1)])
    assert clearance(last, ready.plans[-1]) >= REQUIRED - 1e-9


def test_a_goal_outlives_a_clock_that_jumps_back(robot):
    robot.start("-p", "use_sim_time:=true", "-p", "node.wait:=30")
    clocks, now, place = robot.node.create_publisher(Clock, "clock", 1), Clock(), [1, 1]

    def tick():
        clocks.publish(now)
        robot.tf.publish(transform("map", "base_link", *place, stamp=now.clock))

    def publish(cells):
        message = grid(cells)
        message.header.stamp = now.clock
        robot.maps.publish(message)

    now.clock.sec = 5000
    robot.node.create_timer(0.05, tick)
    publish(room())
    robot.wait_for_health("transforms", "(1.00, 1.00)")
    client = navigate(robot)
    handle = client.send(pose=pose(9, 1))
    assert handle.stamp.sec == 5000
    robot.wait(lambda: robot.plans)

    now.clock.sec, place[:], turned = 3, (2, 5), room()[::-1].copy()
    publish(turned)
    robot.wait(
        lambda: (
            [position(at) for at in robot.plans[-1].waypoints[:1]] == [(2, 5)]
            and clearance(turned, robot.plans[-1]) >= REQUIRED - 1e-9
        )
    )
    place[:] = 9, 1
    assert client.outcome(handle).status == SUCCEEDED


@pytest.mark.parametrize("action", [to_pose, navigate])
def test_peers_may_vanish_with_a_goal_open_and_come_back(robot, tmp_path, action):
    robot.start("-p", "node.wait:=600")
    field = "goal" if action is to_pose else "pose"
    for width, x in (199, 2), (198, 3):
        peer = Robot(robot.namespace, tmp_path / "unused.log")
        try:
            action(peer).send(**{field: pose(9, 1, frame=f"dock_{x}")}).get_result_async()
            peer.maps.publish(grid(room()[:, :width].copy()))
            peer.move(x, 1)
            robot.wait_for_health("map", f"{width} × 120")
            robot.wait_for_health("transforms", f"({x}.00, 1.00)")
        finally:
            peer.close()
        # Only now can the goal be planned, for a client that is gone.
        robot.tf_static.publish(transform("map", f"dock_{x}", 0, 0))
        assert position(to_pose(robot).ask(goal=pose(9, 1)).waypoints[0]) == (x, 1)
