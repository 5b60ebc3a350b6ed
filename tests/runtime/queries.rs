//! Requests that leave the robot's goal alone.

use std::time::Duration;

use clearway::runtime::{Change, GoalState, Purpose};
use clearway::{Cancel, Point};

use crate::host::{Node, closure, hall};

#[test]
fn an_answer_moves_nothing_and_respects_a_change_that_overtook_it() {
    let mut node = Node::new();
    node.meanwhile = Some(closure(2.5));
    assert_eq!(node.ask(9.0, Purpose::Query), ["confirmed", "answer ok"]);
    assert!(node.highest_y() > 2.8 && node.limits.is_empty());
    assert_eq!(node.status().state, GoalState::Idle);
}

#[test]
fn only_a_steady_query_keeps_to_its_side_of_a_pillar() {
    let pillar = |bottom: f64| {
        let corners = [(5.0, bottom), (5.2, bottom), (5.2, bottom + 0.6), (5.0, bottom + 0.6)];
        let Change::Edit(mut closures) = closure(0.0) else { unreachable!() };
        closures[0].polygon = corners.map(|(x, y)| Point::new(x, y)).into();
        Change::Edit(closures)
    };
    for (purpose, stays_north) in [(Purpose::SteadyQuery, true), (Purpose::Query, false)] {
        let mut node = Node::new();
        node.change(pillar(1.5));
        node.ask(9.0, purpose);
        assert!(node.highest_y() > 2.4);
        node.change(pillar(1.9));
        node.ask(9.0, purpose);
        assert_eq!(node.highest_y() > 2.4, stays_north);
    }
}

#[test]
fn a_second_try_waits_for_a_newer_map_until_its_deadline() {
    for is_cleared in [true, false] {
        let mut node = Node::new();
        node.change(Change::Map(hall(4.0)));
        let query = node.request(9.0, Purpose::SteadyQuery, Cancel::default());
        node.runtime.on_query(
            query.with_second_try(node.world.now, Duration::from_secs(3)),
            None,
            &node.world,
        );
        assert!(node.settle().is_empty() && node.wait(2.0).is_empty());
        if is_cleared {
            assert_eq!(node.change(Change::Map(hall(0.0))), ["answer ok"]);
        } else {
            assert_eq!(node.wait(1.0), ["answer no_path"]);
        }
    }
}

#[test]
fn a_flood_is_refused_and_cancelled_queries_make_room() {
    let (mut node, flag) = (Node::without_map(), Cancel::default());
    for _ in 0..256 {
        node.runtime.on_query(node.request(9.0, Purpose::Query, flag.clone()), None, &node.world);
    }
    assert_eq!(node.ask(9.0, Purpose::Query), ["answer busy"]);
    flag.cancel();
    node.runtime.drop_cancelled();
    assert!(node.ask(9.0, Purpose::Query).is_empty());
    assert_eq!(node.wait(2.0), ["answer no_map"]);
}
