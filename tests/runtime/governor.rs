//! Speed limits for a controller whose top speed is 1 m/s, and that is sent none below 0.25 m/s.

use clearway::Pose;
use clearway::runtime::{ForeignLimit, Nav2Action, Purpose};

use crate::host::{Node, closure};

impl Node {
    fn nav2(&mut self, action: Nav2Action, is_active: bool) -> Vec<String> {
        self.runtime.on_nav2_status(action, is_active, &self.world);
        self.settle()
    }

    fn limit(&self) -> Option<f64> {
        *self.limits.last().unwrap()
    }

    fn hear(&mut self, limit: ForeignLimit) -> Option<f64> {
        self.runtime.on_foreign_limit(limit, &self.world);
        self.settle();
        self.limit()
    }
}

fn on_final_approach() -> Node {
    let mut node = Node::new();
    node.nav2(Nav2Action::NavigateToPose, true);
    node.nav2(Nav2Action::FollowPath, true);
    assert_eq!(node.ask(9.0, Purpose::ControllerPath), ["answer ok", "plan ok"]);
    assert_eq!(node.limit(), None, "the plan's 1.5 m/s would speed the controller up");
    node.move_to(8.75);
    assert_eq!(node.limit(), Some(0.25));
    node
}

#[test]
fn the_limit_outlasts_a_recovery_and_ends_with_the_navigation() {
    let mut node = on_final_approach();
    assert!(node.nav2(Nav2Action::FollowPath, false).is_empty());
    node.wait(10.0);
    assert_eq!(node.limit(), Some(0.25));
    assert_eq!(node.nav2(Nav2Action::NavigateToPose, false), ["plan ended"]);
    assert!(node.limit().is_none() && !node.runtime.is_monitoring());
}

#[test]
fn the_lower_of_its_own_and_another_writers_limit_holds() {
    let mut node = on_final_approach();
    assert_eq!(node.hear(ForeignLimit::Percent(10.0)), Some(0.1));
    assert_eq!(node.hear(ForeignLimit::Lifted), Some(0.25));
    assert_eq!(node.hear(ForeignLimit::MetresPerSecond(0.6)), Some(0.25));
    node.nav2(Nav2Action::NavigateToPose, false);
    assert_eq!(node.limit(), Some(0.6));
}

#[test]
fn a_robot_that_stands_facing_away_may_turn_freely() {
    let mut node = on_final_approach();
    node.world.robot = Some(Pose::at(8.75, 2.0).facing(2.0));
    node.wait(0.4);
    assert_eq!(node.limit(), Some(0.25));
    node.wait(0.2);
    assert_eq!(node.limit(), None);
}

#[test]
fn a_path_that_nobody_drives_is_forgotten() {
    let mut node = Node::new();
    node.ask(9.0, Purpose::ControllerPath);
    assert!(node.wait(2.9).is_empty());
    assert_eq!(node.wait(0.2), ["plan ended"]);
}

#[test]
fn a_path_that_becomes_unsafe_is_withdrawn() {
    assert_eq!(on_final_approach().change(closure(4.0)), ["plan withdrawn", "confirmed"]);
}
