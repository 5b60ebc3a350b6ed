//! Small maps, drawn in metres or at random.

use std::sync::Arc;

use clearway::config::Value;
use clearway::geometry::GridPoint;
use clearway::map::{Cell, Closure, Frame, OccupancyGrid};
use clearway::perceive::Scan;
use clearway::{Config, Failure, Plan, Planner, Point, Pose, Request};
use fastrand::Rng;
use nalgebra::Isometry3;

pub const FREE: i8 = OccupancyGrid::FREE;
pub const WALL: i8 = OccupancyGrid::OCCUPIED;
pub const UNKNOWN: i8 = OccupancyGrid::UNKNOWN;

#[derive(Clone)]
pub struct Scene {
    pub frame: Frame,
    pub data: Vec<i8>,
}

impl Scene {
    pub fn on(frame: Frame) -> Self {
        Self { frame, data: vec![FREE; (frame.width() * frame.height()) as usize] }
    }

    /// An empty hall of this many metres at 5 cm, with its corner at zero.
    pub fn hall(width: f64, height: f64) -> Self {
        let cells = |metres: f64| (metres / 0.05).round() as u64;
        Self::on(Frame::new(cells(width), cells(height), 0.05, Point::default(), 0.0).unwrap())
    }

    /// Sets each cell whose centre satisfies `covers`.
    pub fn paint(mut self, value: i8, covers: impl Fn(f64, f64) -> bool) -> Self {
        for (index, cell) in self.cells().enumerate() {
            let centre = self.frame.to_world(cell.centre());
            if covers(centre.x, centre.y) {
                self.data[index] = value;
            }
        }
        self
    }

    pub fn rect(self, value: i8, [x0, y0, x1, y1]: [f64; 4]) -> Self {
        self.paint(value, |x, y| (x0..x1).contains(&x) && (y0..y1).contains(&y))
    }

    pub fn walls(self, rects: &[[f64; 4]]) -> Self {
        rects.iter().fold(self, |scene, &rect| scene.rect(WALL, rect))
    }

    /// Specks, boxes, thin slanted walls and unknown patches, on an odd frame.
    pub fn random(rng: &mut Rng, largest: u64) -> Self {
        let resolution = [0.05, 0.05, 0.03, 0.1, 0.0504][rng.usize(..5)];
        let origins = [Point::new(0.0, 0.0), Point::new(-13.7, 4.21), Point::new(691_234.5, 5_334_567.8)];
        let yaw = if rng.bool() { 0.0 } else { between(rng, -3.2, 3.2) };
        let (width, height) = (rng.u64(largest / 4..=largest), rng.u64(largest / 4..=largest));
        let mut scene =
            Self::on(Frame::new(width, height, resolution, origins[rng.usize(..3)], yaw).unwrap());
        for _ in 0..rng.u64(..=2 + width * height / 700) {
            scene.scribble(rng);
        }
        scene
    }

    pub fn scribble(&mut self, rng: &mut Rng) {
        let (width, height) = (self.frame.width(), self.frame.height());
        let from = Cell::new(rng.i32(..width).rem_euclid(width), rng.i32(..height).rem_euclid(height));
        let value = if rng.u8(..6) == 0 { UNKNOWN } else { WALL };
        match rng.u8(..4) {
            0 | 1 => self.set(from, value),
            2 => {
                let (across, up) = (rng.i32(1..20), rng.i32(1..20));
                (0..across * up)
                    .for_each(|index| self.set(from.offset(index % across, index / across), value));
            }
            _ => {
                let (sin, cos) = between(rng, 0.0, 6.3).sin_cos();
                for step in (0..rng.i32(5..60)).map(f64::from) {
                    self.set(from.offset((cos * step) as i32, (sin * step) as i32), value);
                }
            }
        }
    }

    pub fn set(&mut self, cell: Cell, value: i8) {
        if self.frame.contains(cell) {
            self.data[(cell.y * self.frame.width() + cell.x) as usize] = value;
        }
    }

    pub fn is_blocked(&self, cell: Cell) -> bool {
        !self.frame.contains(cell) || self.data[(cell.y * self.frame.width() + cell.x) as usize] != FREE
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let width = self.frame.width();
        (0..width * self.frame.height()).map(move |index| Cell::new(index % width, index / width))
    }

    pub fn random_point(&self, rng: &mut Rng) -> Point {
        let (width, height) = (f64::from(self.frame.width()), f64::from(self.frame.height()));
        self.frame
            .to_world(GridPoint::new(between(rng, 0.01, width - 0.01), between(rng, 0.01, height - 0.01)))
    }

    pub fn grid(&self) -> Arc<OccupancyGrid> {
        Arc::new(OccupancyGrid::new(self.frame, self.data.clone()).unwrap())
    }

    pub fn planner(&self, config: &Config) -> Planner {
        Planner::new(self.grid(), config.clone()).unwrap()
    }

    /// Plans, and holds any plan to all that a plan must be.
    pub fn request(&self, config: &Config, request: &Request) -> Result<Plan, Failure> {
        let outcome = self.planner(config).plan(request);
        outcome.inspect(|plan| crate::oracle::audit(self, config, request, plan))
    }

    pub fn plan(&self, config: &Config, start: (f64, f64), goal: (f64, f64)) -> Result<Plan, Failure> {
        self.request(config, &request(start, goal))
    }
}

pub fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + rng.f64() * (high - low)
}

/// The defaults, with settings such as `"robot.radius=0.3 path.spacing=0.1"`.
pub fn config(settings: &str) -> Config {
    let mut config = Config::default();
    for (name, value) in settings.split_whitespace().map(|setting| setting.split_once('=').unwrap()) {
        config.set(name, &Value::Text(value.into())).unwrap();
    }
    config
}

/// Runs `test` for each seed, and names the seed if it fails. `CLEARWAY_SEEDS=A..B` picks others.
pub fn for_seeds(count: u64, test: impl Fn(&mut Rng)) {
    let chosen = std::env::var("CLEARWAY_SEEDS").ok().map(|range| {
        let (first, end) = range.split_once("..").unwrap();
        first.parse().unwrap()..end.parse().unwrap()
    });
    let fails = |&seed: &u64| {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test(&mut Rng::with_seed(seed)))).is_err()
    };
    let failed: Vec<u64> = chosen.unwrap_or(0..count).filter(fails).take(10).collect();
    assert!(failed.is_empty(), "failed for seeds {failed:?}");
}

/// Counts the cases of a property test that gave a plan to check, so that it cannot pass without any.
#[derive(Default)]
pub struct Successes {
    tried: std::cell::Cell<u32>,
    succeeded: std::cell::Cell<u32>,
}

impl Successes {
    pub fn count<T, E>(&self, outcome: Result<T, E>) -> Result<T, E> {
        self.tried.update(|count| count + 1);
        outcome.inspect(|_| self.succeeded.update(|count| count + 1))
    }

    #[track_caller]
    pub fn assert_share(&self, least: f64) {
        let (succeeded, tried) = (self.succeeded.get(), self.tried.get());
        println!("{succeeded} of {tried} succeeded");
        // A few seeds that were picked by hand may be any kind.
        let is_sample = std::env::var("CLEARWAY_SEEDS").is_err() || tried > 1000;
        assert!(!is_sample || f64::from(succeeded) > least * f64::from(tried), "too few succeeded");
    }
}

pub fn request(start: (f64, f64), goal: (f64, f64)) -> Request {
    Request::new(Pose::at(start.0, start.1), Pose::at(goal.0, goal.1))
}

pub fn closure([x0, y0, x1, y1]: [f64; 4], cost: Option<f64>) -> Closure {
    let polygon = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(|(x, y)| Point::new(x, y)).into();
    Closure { name: "test".into(), polygon, cost, ..Closure::default() }
}

/// What a lidar at `sensor` sees of `truth`, all round and up to 8 m.
pub fn scan(truth: &Scene, sensor: Point) -> Scan {
    let angle_increment = std::f64::consts::TAU / 360.0;
    let ranges = (0..360).map(|beam| {
        let (sin, cos) = (f64::from(beam) * angle_increment).sin_cos();
        let cell = |range: f64| {
            Cell::containing(truth.frame.to_grid(Point::new(sensor.x + range * cos, sensor.y + range * sin)))
        };
        let hit = (1..800).map(|step| f64::from(step) / 100.0).find(|&range| truth.is_blocked(cell(range)));
        hit.unwrap_or(f64::INFINITY) as f32
    });
    Scan {
        sensor: Isometry3::translation(sensor.x, sensor.y, 0.0),
        angle_increment,
        range_min: 0.05,
        range_max: 8.0,
        ranges: ranges.collect(),
        ..Scan::default()
    }
}
