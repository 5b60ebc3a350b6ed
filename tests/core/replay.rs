//! A snapshot gives the same answer again, bit for bit.

use clearway::config::Algorithm;
use clearway::{Failure, Plan, Planner, Recording, Status};

use crate::bodies::{profile, trip};
use crate::causes::{Site, across, kinds};
use crate::scene::{Scene, Successes, config, for_seeds, request};

type Outcome = Result<Plan, Failure>;

/// What `work` gave, and what its snapshot gives once it has been through a file.
fn replayed(planner: &mut Planner, work: impl FnOnce(&mut Planner) -> Outcome) -> [Outcome; 2] {
    let (outcome, recording) = planner.recording(work, |outcome| Some(outcome.as_ref()));
    let file = tempfile::NamedTempFile::new().unwrap();
    recording.unwrap().save(file.path()).unwrap();
    let recording = Recording::load(file.path()).unwrap();
    let again = recording.replay(&mut recording.planner().unwrap());
    assert!(recording.matches(&again), "{:?} became {:?}", outcome.as_ref().err(), again.as_ref().err());
    [outcome, again]
}

#[test]
fn plans_and_failures_replay_with_every_route_finder_after_any_changes() {
    let successes = Successes::default();
    for_seeds(48, |rng| {
        let ((site, doors), kind) = (Site::random(rng), kinds("spill")[rng.usize(..4)].clone());
        let finder = rng.choice(Algorithm::ALL).unwrap();
        let mut config = config(&format!("search.algorithm={finder}"));
        config.robot.footprint = profile("agv").robot.footprint.filter(|_| rng.u8(..4) == 0);
        let site = if rng.u8(..3) == 0 { site.with(kind, doors[rng.usize(..3)]) } else { site };
        let mut planner = site.planner(&config);
        let previous = planner.plan(&across()).ok();
        let mut closures = site.closures();
        closures.push(crate::scene::closure([5.8, 2.0, 6.2, 2.0 + 3.0 * rng.f64()], None));
        planner.set_closures(&closures);
        let (next, keeps_route) = (request((1.0 + rng.f64(), 2.0), (15.0, 2.0)), rng.bool());
        let [outcome, again] = replayed(&mut planner, |planner| match previous.filter(|_| keeps_route) {
            Some(previous) => planner.replan(&next, &previous),
            None => planner.plan(&next),
        });
        assert_eq!(successes.count(outcome), again);
    });
    successes.assert_share(0.5);
}

#[test]
fn a_timeout_replays_by_its_count_of_work() {
    let mut config = profile("cart");
    config.search.time_limit = 0.0002;
    let scene = Scene::hall(30.0, 30.0).walls(&[[0.0, 1.5, 8.0, 30.0], [9.5, 0.0, 30.0, 30.0]]);
    let request = trip((3.0, 0.75, 0.0), (8.75, 20.0, 1.57));
    let [outcome, again] = replayed(&mut scene.planner(&config), |planner| planner.plan(&request));
    assert_eq!([outcome, again].map(|it| it.unwrap_err().status()), [Status::Timeout; 2]);
}

#[test]
fn a_damaged_snapshot_is_refused() {
    let mut planner = Scene::hall(4.0, 4.0).planner(&config(""));
    let (_, recording) =
        planner.recording(|it| it.plan(&request((1.0, 1.0), (3.0, 3.0))), |it| Some(it.as_ref()));
    let file = tempfile::NamedTempFile::new().unwrap();
    recording.unwrap().save(file.path()).unwrap();
    let whole = std::fs::read(&file).unwrap();
    for_seeds(200, |rng| {
        let mut bytes = whole.clone();
        // Past the first line and gzip's own heading, which no checksum covers.
        let at = rng.usize(30..bytes.len() - 10);
        if rng.bool() {
            bytes.truncate(at)
        } else {
            bytes[at] ^= rng.u8(1..)
        }
        std::fs::write(&file, bytes).unwrap();
        assert!(Recording::load(file.path()).unwrap_err().to_string().contains("damaged"));
    });
}
