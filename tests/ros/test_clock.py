"""A simulator that is reset while the robot is on its way."""

import pytest
from actions import navigate
from harness import grid, pose, position, room, transform
from rclpy.time import Time
from rosgraph_msgs.msg import Clock


class Simulator:
    def __init__(self, robot):
        robot.start("-p", "use_sim_time:=true", "-p", "node.wait:=30")
        robot.maps.publish(grid(room()))
        robot.tf_static.publish(transform("map", "odom", 0, 0))
        self.robot, self.seconds, self.place = robot, 500.0, (1, 1)
        self.clocks = robot.node.create_publisher(Clock, "clock", 1)
        robot.node.create_timer(0.05, self.tick)
        robot.wait_for_health("transforms", "(1.00, 1.00)")

    def tick(self):
        self.seconds += 0.01
        stamp = Time(seconds=self.seconds).to_msg()
        self.clocks.publish(Clock(clock=stamp))
        if self.place:
            self.robot.tf.publish(transform("odom", "base_link", *self.place, stamp=stamp))


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


@pytest.mark.parametrize(("jump", "place"), [(400, (1, 1)), (1.5, (1.2, 1))])
def test_the_goal_gets_a_plan_from_the_new_pose_that_is_stamped_after_the_jump(robot, jump, place):
    simulator, client = Simulator(robot), navigate(robot)
    client.send(pose=pose(9, 1))
    robot.wait(lambda: client.feedback and seconds(client.feedback[-1].navigation_time) > 0.2)
    before, simulator.place = simulator.seconds, place
    simulator.seconds -= jump
    first_tick = simulator.seconds + 0.01

    def is_fresh(plan):
        return plan.status == "ok" and first_tick + 0.005 < seconds(plan.header.stamp) < before - 1

    robot.wait(lambda: is_fresh(robot.plans[-1]))
    assert position(robot.plans[-1].waypoints[0]) == place
    assert "jumped back" in robot.plans[1].message
    count = len(client.feedback)
    robot.wait(lambda: len(client.feedback) > count + 1)
    assert 0.2 < seconds(client.feedback[-1].navigation_time) < 100


def test_a_lost_robot_keeps_its_patience_over_a_jump_and_then_fails(robot):
    simulator = Simulator(robot)
    assert robot.go(9, 1).status == "ok"
    simulator.place = None
    simulator.seconds += 3
    robot.wait_for_state("blocked")
    simulator.seconds -= 400
    robot.wait(lambda: robot.statuses[-1].header.stamp.sec < 200)
    robot.linger(0.5)
    assert robot.statuses[-1].state == "blocked"
    simulator.seconds += 31
    assert robot.wait_for_state("failed").cause == "no_transform"
