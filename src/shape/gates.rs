//! Gates across a route: at each, the stretch that has comfort, or the middle where there is none.

use super::clearance::Room;
use crate::geometry::{GridPoint, Planar, Polyline, Vector};

/// Gates face along the route as it runs this many metres to either side.
const FACING_WINDOW: f64 = 0.4;
/// A gate reaches at most this many metres from the route.
const WIDEST: f64 = 1.5;
/// How quickly the wanted clearance recovers after a pinch. At 1 a path would have to meet every door
/// square on; lower values allow a slant, and keep it from following each dent in a wall.
const RECOVERY: f64 = 0.35;

/// A segment across the route that the relaxed path must pass through.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    /// The distance along the route.
    pub along: f64,
    pub left: GridPoint,
    pub right: GridPoint,
    /// Its roomiest known point.
    pub crest: GridPoint,
}

/// A line across the route, on which offsets count to the left.
struct Section {
    along: f64,
    origin: GridPoint,
    normal: Vector,
    /// The offsets within which it does not cross its neighbours.
    span: (f64, f64),
    /// Where the climb away from obstacles ended, and the clearance there.
    crest: f64,
    peak: f64,
}

/// The gates along `route`. The first and the last are its ends.
pub fn gates(room: &Room, route: &Polyline) -> Vec<Gate> {
    let mut sections = sections(room, route);
    sections.iter_mut().for_each(|section| section.climb(room));
    let wanted = wanted_clearance(room, &sections);
    sections.iter().zip(wanted).map(|(section, wanted)| section.gate(room, wanted)).collect()
}

fn sections(room: &Room, route: &Polyline) -> Vec<Section> {
    let (window, widest) = (room.map.cells(FACING_WINDOW).max(2.0), room.map.cells(WIDEST).max(8.0));
    let mut sections: Vec<Section> = Vec::new();
    let mut along = 0.0;
    loop {
        let origin = route.at(along);
        let chord = route.at(along + window) - route.at(along - window);
        let normal = chord.left() / chord.norm().max(f64::MIN_POSITIVE);
        let is_end = along == 0.0 || along == route.length();
        let span = if is_end { (0.0, 0.0) } else { (-widest, widest) };
        let mut section = Section { along, origin, normal, span, crest: 0.0, peak: room.at(origin) };
        section.keep_out_of_dearer_zones(room);
        if let Some(previous) = sections.last_mut() {
            previous.keep_apart_from(&mut section);
        }
        let step = spacing(room, section.peak);
        sections.push(section);
        if along == route.length() {
            return sections;
        }
        along = if along + 1.3 * step < route.length() { along + step } else { route.length() };
    }
}

/// Near enough that a chord between two gates dips only slightly towards a corner.
fn spacing(room: &Room, clearance: f64) -> f64 {
    let dip = room.slack(clearance) / 2.0;
    let step = (8.0 * clearance * dip).sqrt().max(0.7) + (clearance - room.aim).max(0.0) / 2.0;
    // The field does not show the corners of costly zones.
    if room.traversal_cost.has_zones() { step.min(3.0) } else { step }
}

/// The least, over all pinches nearby, of √(pinch² + (`RECOVERY` × distance)²).
fn wanted_clearance(room: &Room, sections: &[Section]) -> Vec<f64> {
    let own = |section: &Section| if section.peak >= room.aim { room.aim } else { room.floor(section.peak) };
    let mut squared: Vec<f64> =
        sections.iter().map(|section| own(section).max(room.radius).powi(2)).collect();
    let unaffected = squared.clone();
    for (index, &pinch) in unaffected.iter().enumerate().filter(|&(_, &pinch)| pinch < room.aim * room.aim) {
        let mut spread = |other: usize| {
            let recovered = pinch + (RECOVERY * (sections[other].along - sections[index].along)).powi(2);
            squared[other] = squared[other].min(recovered);
            // Beyond a tighter pinch, that one rules.
            unaffected[other] > pinch && recovered < room.aim * room.aim
        };
        (index + 1..sections.len()).all(&mut spread);
        (0..index).rev().all(&mut spread);
    }
    squared.into_iter().map(f64::sqrt).collect()
}

impl Section {
    fn point(&self, offset: f64) -> GridPoint {
        self.origin + self.normal * offset
    }

    fn within_span(&self, offset: f64) -> f64 {
        offset.max(self.span.0).min(self.span.1)
    }

    fn keep_out_of_dearer_zones(&mut self, room: &Room) {
        if room.traversal_cost.has_zones() {
            let grade = room.grade(self.origin);
            let [right, left] = [self.span.0, self.span.1].map(|limit| {
                let mut offsets = (1..=limit.abs() as u32).map(|cells| f64::from(cells).copysign(limit));
                offsets
                    .find(|&offset| room.grade(self.point(offset)) > grade)
                    .map_or(limit, |offset| offset - limit.signum())
            });
            self.span = (right, left);
        }
    }

    fn keep_apart_from(&mut self, next: &mut Self) {
        let (closing, gap) = (self.normal.perp(&next.normal), (next.origin - self.origin).perp(&self.normal));
        let limit = 0.8 * gap.max(0.0) / closing.abs().max(1e-9);
        for span in [&mut self.span, &mut next.span] {
            if closing > 0.0 { span.1 = span.1.min(limit) } else { span.0 = span.0.max(-limit) }
        }
    }

    /// Moves the crest uphill until it has what the path aims for, or is on the ridge.
    fn climb(&mut self, room: &Room) {
        if self.peak >= room.aim || self.span == (0.0, 0.0) {
            return;
        }
        for direction in [1.0, -1.0] {
            while self.peak < room.aim {
                let stride = ((room.aim - self.peak) / 4.0).min(self.peak / 2.0).max(1.0);
                let offset = self.within_span(self.crest + direction * stride);
                let clearance = room.at(self.point(offset));
                if clearance <= self.peak {
                    break;
                }
                (self.crest, self.peak) = (offset, clearance);
            }
            if self.crest != 0.0 {
                break;
            }
        }
        if self.peak < room.aim {
            self.settle_on_ridge(room);
        }
    }

    /// The field blunts a ridge that runs between cell centres, but it is true on the slopes, and the
    /// ridge is halfway between two points of equal height. Only the tightest need exact distances.
    fn settle_on_ridge(&mut self, room: &Room) {
        let level = (self.peak - 0.6).max(self.peak / 2.0);
        let [right, left] = [-1.0, 1.0].map(|side| self.descend(room, side, level));
        if right > self.span.0 && left < self.span.1 {
            self.crest = right.midpoint(left);
            self.peak = (level + ((left - right) / 2.0).min(1.1)).max(room.at(self.point(self.crest)));
        }
        if self.peak < room.radius + 0.6 {
            let exact = |offset| room.map.obstacles().clearance(self.point(offset), f64::INFINITY);
            let mut best = (self.crest, exact(self.crest));
            for stride in [0.4, 0.2, 0.1, 0.05, 0.025] {
                for offset in [best.0 - stride, best.0 + stride].map(|offset| self.within_span(offset)) {
                    let clearance = exact(offset);
                    best = if clearance > best.1 { (offset, clearance) } else { best };
                }
            }
            (self.crest, self.peak) = best;
        }
    }

    /// The offset on one `side` of the crest at which the clearance first falls to `level`.
    fn descend(&self, room: &Room, side: f64, level: f64) -> f64 {
        let (mut offset, mut clearance) = (self.crest, self.peak);
        let limit = if side > 0.0 { self.span.1 } else { self.span.0 };
        while offset != limit {
            let next = self.within_span(offset + side * (clearance - level).max(0.75));
            let found = room.at(self.point(next));
            if found < level {
                return offset
                    + (next - offset) * (clearance - level).max(0.0) / (clearance - found).max(1e-9);
            }
            (offset, clearance) = (next, found);
        }
        limit
    }

    fn gate(&self, room: &Room, wanted: f64) -> Gate {
        let [right, left] =
            [-1.0, 1.0].map(|side| self.point(self.descend(room, side, wanted.min(self.peak))));
        Gate { along: self.along, left, right, crest: self.point(self.crest) }
    }
}
