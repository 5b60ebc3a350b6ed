//! A failure names what blocks the way, and where.

use clearway::map::Closure;
use clearway::{Advice, Blocker, Config, Planner, Point, Request, Status};
use fastrand::Rng;

use crate::bodies::{profile, trip};
use crate::scene::{FREE, Scene, UNKNOWN, WALL, between, closure, config, for_seeds, request, scan};

/// A hall with three walls across it, each with a door, and things that may stand in the way.
#[derive(Clone)]
pub struct Site {
    pub scene: Scene,
    things: Vec<(Blocker, [f64; 4])>,
}

impl Site {
    /// With the doors, as rectangles. Every kind of thing stands somewhere where it does no harm.
    pub fn random(rng: &mut Rng) -> (Self, [[f64; 4]; 3]) {
        let doors = [4.0, 8.0, 12.0].map(|x| {
            let y = f64::from(rng.u8(20..70)) / 20.0;
            [x, y, x + 0.2, y + 1.4]
        });
        let wall =
            |scene: Scene, door: &[f64; 4]| scene.rect(WALL, [door[0], 0.0, door[2], 8.0]).rect(FREE, *door);
        let decoy = |(room, kind): (u8, Blocker)| {
            let (x, y) = (f64::from(room) * 4.0 + between(rng, 1.4, 2.2), between(rng, 6.0, 7.0));
            (kind, [x, y, x + 0.5, y + 0.5])
        };
        let things = (0..).zip(kinds("decoy")).map(decoy).collect();
        (Self { scene: doors.iter().fold(Scene::hall(16.0, 8.0), wall), things }, doors)
    }

    pub fn with(&self, kind: Blocker, area: [f64; 4]) -> Self {
        Self { things: [&self.things[..], &[(kind, area)]].concat(), scene: self.scene.clone() }
    }

    pub fn closures(&self) -> Vec<Closure> {
        let named =
            |(kind, area): &(Blocker, _)| Some(Closure { name: kind.name()?.into(), ..closure(*area, None) });
        self.things.iter().filter_map(named).collect()
    }

    pub fn planner(&self, config: &Config) -> Planner {
        let areas = |kind: Blocker| self.things.iter().filter(move |it| it.0 == kind).map(|it| it.1);
        let scene = areas(Blocker::Unknown).fold(self.scene.clone(), |scene, area| scene.rect(UNKNOWN, area));
        let mut planner = scene.planner(config);
        planner
            .set_keepout(Some(Scene::on(scene.frame).walls(&Vec::from_iter(areas(Blocker::Keepout))).grid()));
        planner.set_closures(&self.closures());
        let truth = scene.walls(&Vec::from_iter(areas(Blocker::Obstacle)));
        for [x, y0, _, y1] in areas(Blocker::Obstacle) {
            planner.observe(&scan(&truth, Point::new(x - 1.0, y0.midpoint(y1))), 0.0);
        }
        planner
    }
}

pub fn kinds(closure: &str) -> [Blocker; 4] {
    [Blocker::Obstacle, Blocker::Closure(closure.into()), Blocker::Keepout, Blocker::Unknown]
}

pub fn across() -> Request {
    request((1.0, 2.0), (15.0, 2.0))
}

fn middle([x0, y0, x1, y1]: [f64; 4]) -> Point {
    Point::new(x0.midpoint(x1), y0.midpoint(y1))
}

#[test]
fn the_one_cause_among_decoys_is_named_and_lifting_it_gives_a_plan() {
    for_seeds(40, |rng| {
        let ((site, doors), kind) = (Site::random(rng), kinds("spill")[rng.usize(..4)].clone());
        let ([x0, y0, x1, y1], config) = (doors[rng.usize(..3)], config(""));
        // It shuts the door, or stands in the middle of it like a person.
        let gap = if rng.bool() { 0.0 } else { 0.45 };
        let area = [x0 - 0.3, y0 + gap, x1, y1 - gap];
        let failure = site.with(kind.clone(), area).planner(&config).plan(&across()).unwrap_err();
        let blockage = failure.blockage().unwrap();
        assert!(blockage.by == kind && blockage.at.distance(middle(area)) < 1.0, "{kind:?}: {failure}");
        assert_eq!(blockage.advice, (kind == Blocker::Unknown).then_some(Advice::AllowUnknown), "{failure}");
        assert!(failure.to_string().contains(&kind.to_string()), "{failure}");
        let farthest = blockage.reachable.last().unwrap();
        assert!(farthest.distance(blockage.at) < 1.5 && farthest.x < x1, "{blockage:?}");
        site.planner(&config).plan(&across()).unwrap();
    });
}

#[test]
fn the_pinch_is_the_narrowest_place_on_the_widest_way() {
    for_seeds(30, |rng| {
        let (mut site, doors) = Site::random(rng);
        let ([x0, y0, x1, y1], width) = (doors[rng.usize(..3)], f64::from(rng.u8(8..20)) / 20.0);
        // A narrower slit in the same wall is no help.
        site.scene = site.scene.rect(WALL, [x0, y0 + width, x1, y1]).rect(FREE, [x0, 0.2, x1, 0.5]);
        let plan = |radius: f64| site.planner(&config(&format!("robot.radius={radius}"))).plan(&across());
        let blockage = plan(0.45).unwrap_err().blockage().unwrap();
        let pinch = blockage.pinch.unwrap();
        assert!(blockage.by == Blocker::Wall && (pinch.width - width).abs() < 1e-6, "{width}: {blockage:?}");
        assert!(blockage.at.distance(middle([x0, y0, x1, y0 + width])) < 0.15, "{blockage:?}");
        assert!(pinch.widest_robot > width - 0.2 - 0.02);
        plan(pinch.widest_robot / 2.0).unwrap();
        assert_eq!(plan(width / 2.0 - 0.1 + 1e-4).unwrap_err().status(), Status::NoPath);
    });
}

#[test]
fn unknown_space_is_not_advised_when_a_closure_shuts_the_way_too() {
    let (site, doors) = Site::random(&mut Rng::with_seed(1));
    let site = site.with(Blocker::Unknown, doors[0]).with(Blocker::Closure("spill".into()), doors[2]);
    let blockage = site.planner(&config("")).plan(&across()).unwrap_err().blockage().unwrap();
    assert!(blockage.has_more_beyond && blockage.advice.is_none(), "{blockage:?}");
}

#[test]
fn what_covers_the_goal_is_named() {
    for kind in kinds("spill").into_iter().skip(1) {
        let site = Site::random(&mut Rng::with_seed(2)).0.with(kind.clone(), [14.0, 1.0, 16.0, 3.0]);
        let failure = site.planner(&config("")).plan(&across()).unwrap_err();
        assert_eq!((failure.status(), failure.blockage().unwrap().by), (Status::GoalOccupied, kind));
    }
}

#[test]
fn a_closure_that_leaves_a_body_no_room_to_turn_is_named() {
    let scene = Scene::hall(12.0, 12.0).walls(&[[0.0, 1.2, 8.0, 12.0], [9.2, 4.0, 12.0, 12.0]]);
    let (mut planner, request) = (scene.planner(&profile("cart")), trip((3.0, 0.6, 0.0), (8.6, 9.0, 1.57)));
    planner.plan(&request).unwrap();
    planner.set_closures(&[closure([9.2, 0.0, 12.0, 4.0], None)]);
    let failure = planner.plan(&request).unwrap_err();
    assert_eq!(failure.blockage().unwrap().by, Blocker::Closure("test".into()), "{failure}");
}

#[test]
fn a_long_detour_says_what_forces_it() {
    let hall =
        |door: f64| Scene::hall(10.0, 14.0).walls(&[[5.0, 0.0, 5.2, 1.5], [5.0, 1.5 + door, 5.2, 12.0]]);
    let detour = |mut planner: Planner| {
        let plan = planner.plan(&request((2.0, 2.0), (8.0, 2.0))).unwrap();
        planner.note_detour(plan).detour.clone()
    };
    let tight = detour(hall(0.55).planner(&config(""))).unwrap();
    assert!((tight.width.unwrap() - 0.55).abs() < 1e-6 && tight.at.distance(Point::new(5.1, 1.8)) < 0.2);
    let mut shut = hall(1.2).planner(&config(""));
    assert_eq!(detour(shut.clone()), None);
    shut.set_closures(&[closure([4.9, 1.0, 5.3, 3.0], None)]);
    assert_eq!(detour(shut).unwrap().by, Blocker::Closure("test".into()));
    assert_eq!(detour(hall(0.0).planner(&config(""))), None);
}

#[test]
fn of_two_gaps_that_differ_by_one_cell_the_wider_is_named() {
    for (low, high) in [(0.55, 0.6), (0.6, 0.55), (0.5, 0.55), (0.55, 0.5)] {
        for depth in [0.05, 0.4] {
            let walls =
                [(0.0, 1.0), (1.0 + low, 4.0), (4.0 + high, 6.0)].map(|(y0, y1)| [4.0, y0, 4.0 + depth, y1]);
            let failure =
                Scene::hall(8.0, 6.0).walls(&walls).plan(&config(""), (1.0, 3.0), (7.0, 3.0)).unwrap_err();
            let width = failure.blockage().unwrap().pinch.unwrap().width;
            assert!((width - f64::max(low, high)).abs() < 1e-6, "{failure}");
        }
    }
}
