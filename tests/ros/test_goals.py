"""A goal from its first plan to its end."""

import pytest
from clearway.srv import FailGoal
from harness import door_of, grid, position, room, transform, two_doors


def test_a_goal_is_followed_to_its_end_with_the_limit_of_each_place(ready):
    assert ready.wait_for_state("idle").goal_id == 0
    plan = ready.go(9, 1)
    for at in plan.waypoints[:-10:15]:
        ready.move(*position(at))
        ready.wait(
            lambda at=at: ready.statuses and abs(ready.statuses[-1].remaining_distance - at.remaining) < 0.01
        )
        count = len(ready.limits)
        ready.wait(lambda count=count: len(ready.limits) > count)
        ahead = [other.speed_limit for other in plan.waypoints if -0.1 < other.distance - at.distance < 0.6]
        assert min(ahead) <= ready.limits[-1].speed_limit <= at.speed_limit
        assert ready.statuses[-1].remaining_time == pytest.approx(plan.duration - at.time, abs=0.5)
    assert len(ready.plans) == 1 and all(limit.speed_limit > 0 for limit in ready.limits)

    assert ready.next_plan(lambda: ready.move(9, 1)).status == "arrived"
    assert ready.wait_for_state("arrived").goal_id == plan.goal_id and not ready.paths[-1].poses
    ready.wait(lambda: ready.limits[-1].speed_limit == 0)

    said = len(ready.statuses), len(ready.limits)
    ready.linger(0.6)
    assert (len(ready.statuses), len(ready.limits)) == said


def test_the_status_is_repeated_while_nothing_changes(ready):
    ready.go(9, 1)
    ready.wait(lambda: len(ready.statuses) > 6)
    assert {status.state for status in ready.statuses[-4:]} == {"active"} and len(ready.plans) == 1


def test_arrival_at_a_moved_goal_is_told_apart(ready):
    ready.move(*position(ready.go(4.9, 1).waypoints[-1]))
    assert "from the goal" in ready.wait_for_state("arrived_at_moved_goal").message


def test_leaving_the_path_or_asking_gives_a_new_plan(ready):
    first = ready.go(9, 1)
    plan = ready.next_plan(lambda: ready.move(1, 5))
    assert position(plan.waypoints[0]) == (1, 5) and plan.goal_id == first.goal_id
    assert ready.next_plan(lambda: ready.trigger("replan")).status == "ok"


def test_a_blocked_goal_resumes_or_fails_in_time(ready):
    ready.go(9, 1)
    assert ready.next_plan(lambda: ready.maps.publish(grid(room(door=False)))).status == "no_path"
    assert ready.wait_for_state("blocked").cause == "no_path" and not ready.paths[-1].poses
    assert ready.limits[-1].speed_limit > 0
    assert door_of(ready.next_plan(lambda: ready.maps.publish(grid(two_doors()))))
    ready.wait_for_state("active")

    assert ready.set("replan.patience", 0.3).successful
    ready.maps.publish(grid(room(door=False)))
    assert "a wall blocks the way" in ready.wait_for_state("failed").message
    ready.wait(lambda: ready.limits[-1].speed_limit == 0)


def test_an_unsafe_plan_is_withdrawn_before_another_is_made(ready):
    ready.go(9, 1)
    ready.next_plan(lambda: ready.maps.publish(grid(room()[::-1].copy())))
    assert [plan.status for plan in ready.plans] == ["ok", "withdrawn", "ok"] and not ready.paths[1].poses
    assert {status.state for status in ready.statuses} <= {"idle", "active"}


def test_a_lost_robot_has_no_plan_until_it_is_found(robot):
    robot.start("-p", "node.tf_max_age:=1.0")
    robot.maps.publish(grid(room()))
    clock = robot.node.get_clock()
    localisation = robot.node.create_timer(
        0.05, lambda: robot.tf.publish(transform("map", "base_link", 1, 1, stamp=clock.now().to_msg()))
    )
    assert robot.go(9, 1).status == "ok"
    assert robot.next_plan(localisation.cancel).status == "no_transform"
    robot.wait_for_state("blocked")
    robot.wait_for_health("transforms", "node.tf_max_age")
    assert robot.next_plan(localisation.reset).status == "ok"

    assert robot.set("replan.patience", 0.3).successful
    localisation.cancel()
    assert robot.wait_for_state("failed").cause == "no_transform"


def test_a_cancelled_goal_stays_cancelled(ready):
    assert not ready.trigger("cancel").success and not ready.trigger("replan").success
    ready.go(9, 1)
    assert ready.next_plan(lambda: ready.trigger("cancel")).status == "cancelled"
    ready.wait_for_state("cancelled")
    ready.wait(lambda: ready.limits and ready.limits[-1].speed_limit == 0)
    ready.maps.publish(grid(room()[::-1].copy()))
    ready.linger(0.5)
    assert len(ready.plans) == 2 and not ready.paths[-1].poses


def test_a_follower_can_fail_only_the_active_goal(ready):
    old, new = ready.go(9, 1), ready.go(9, 2)
    assert not ready.call(FailGoal, "clearway/fail_goal", goal_id=old.goal_id, reason="late").success
    assert ready.call(FailGoal, "clearway/fail_goal", goal_id=new.goal_id, reason="wheels slip").success
    status = ready.wait_for_state("failed")
    assert status.cause == "abandoned" and "wheels slip" in status.message
    ready.wait(lambda: not ready.paths[-1].poses)


def test_a_stopped_planner_takes_its_plan_and_limit_along(ready):
    first = ready.go(9, 1)
    ready.restart()
    ready.wait(lambda: ready.plans[-1].status == "cancelled" and ready.limits[-1].speed_limit == 0)
    assert ready.go(9, 1).goal_id > first.goal_id
