//! The site check finds the faults that are planted in a site, and no others.

use clearway::roads::{Place, Places};
use clearway::survey::{Kind, Survey};
use clearway::{Planner, Point, Pose};

use crate::lanes::drawn;
use crate::scene::{FREE, Scene, UNKNOWN, WALL, config};

fn survey(mut planner: Planner, places: &[(&str, f64, f64)]) -> Survey {
    let place =
        |&(name, x, y): &(&str, f64, f64)| Place { name: name.into(), pose: Pose::at(x, y), approach: None };
    planner.set_places(Places::new(places.iter().map(place).collect()).unwrap());
    planner.survey(|| ())
}

/// A corridor along the south, and a room of 4 by 5 m behind each of the doors, which have these widths.
fn rooms(doors: &[f64]) -> Scene {
    let scene = Scene::hall(4.0 * doors.len() as f64, 8.0).rect(WALL, [0.0, 3.0, 100.0, 3.2]);
    (0..).map(|room| 4.0 * f64::from(room)).zip(doors).fold(scene, |scene, (x, width)| {
        scene.rect(WALL, [x, 3.0, x + 0.1, 8.0]).rect(FREE, [x + 1.5, 3.0, x + 1.5 + width, 3.2])
    })
}

#[test]
fn a_sound_site_has_no_findings_and_a_trip_between_each_two_places() {
    let mut planner = rooms(&[1.2, 1.2]).planner(&config(""));
    let survey = survey(planner.clone(), &[("a", 2.0, 6.0), ("b", 6.0, 6.0), ("c", 1.0, 1.0)]);
    assert!(survey.findings.is_empty() && survey.is_connected(), "{:?}", survey.findings);
    let (plan, trip) =
        (planner.plan(&crate::scene::request((2.0, 6.0), (6.0, 6.0))).unwrap(), &survey.trips[0][1]);
    assert_eq!(trip.as_ref().map(|trip| (trip.length, trip.duration)), Ok((plan.length, plan.duration)));
}

#[test]
fn each_planted_fault_is_found_where_it_is() {
    let scene = rooms(&[0.55, 1.0, 1.0, 0.7, 1.2])
        .rect(WALL, [6.0, 3.1, 6.05, 3.15])
        .rect(UNKNOWN, [9.5, 3.0, 10.5, 3.1]);
    let places = [("hub", 1.0, 1.0), ("far", 19.0, 1.0), ("tight", 2.0, 6.0), ("cramped", 18.0, 7.85)];
    let survey = survey(scene.planner(&config("")), &places);
    let expected = [
        (Kind::CannotStand, 18.0, 7.9),
        (Kind::CannotReach, 1.8, 3.1),
        (Kind::Speck, 6.0, 3.1),
        (Kind::Unknown, 10.0, 3.1),
        (Kind::DoorTooTight, 1.8, 3.1),
        (Kind::DoorNearlyTooTight, 13.85, 3.1),
    ];
    let faults = Vec::from_iter(survey.findings.iter().filter(|it| it.kind != Kind::CutOff));
    assert_eq!(faults.len(), expected.len(), "{faults:#?}");
    for (finding, (kind, x, y)) in faults.iter().zip(expected) {
        assert!(finding.kind == kind && finding.at.distance(Point::new(x, y)) < 0.6, "{finding:?}");
    }
    assert!((faults[4].width.unwrap() - 0.55).abs() < 1e-6);
    assert!(survey.findings.len() >= faults.len() + 2 && !survey.is_connected(), "{:#?}", survey.findings);
}

#[test]
fn a_one_way_lane_with_no_way_back_is_a_trap() {
    let mut planner = Scene::hall(24.0, 12.0).planner(&config("search.algorithm=roadmap"));
    planner.set_road_network(Some(drawn(
        &[(2.0, 2.0), (12.0, 2.0), (22.0, 2.0), (12.0, 10.0)],
        &[(1, 3)],
        &[(0, 1), (1, 2)],
    )));
    let survey = survey(planner, &[("west", 2.0, 2.0), ("east", 22.0, 2.0), ("bay", 12.0, 10.0)]);
    let found = Vec::from_iter(survey.findings.iter().map(|it| (it.kind, it.place.as_deref())));
    assert_eq!(found, [(Kind::CannotLeave, Some("bay")), (Kind::OneWayTrap, None)]);
}

#[test]
fn a_door_that_plans_go_through_is_not_too_tight() {
    let rooms = Scene::hall(8.0, 6.0).walls(&[[4.0, 0.0, 4.2, 2.0], [4.0, 2.65, 4.2, 6.0]]);
    assert!(rooms.plan(&config(""), (1.0, 3.0), (7.0, 3.0)).is_ok());
    let findings = rooms.planner(&config("")).survey(|| ()).findings;
    assert_eq!(Vec::from_iter(findings.iter().map(|it| it.kind)), [Kind::DoorNearlyTooTight]);
}
