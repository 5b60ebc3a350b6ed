//! Portals across a route: at each, the stretch that has comfort, or the middle where there is none.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use super::clearance::ClearancePolicy;
use super::lockstep::{Walk, in_lockstep};
use crate::geometry::{GridPoint, Planar, Polyline, Vector, greater, lesser};

/// Portals face along the route as it runs this many metres to either side.
const FACING_WINDOW: f64 = 0.4;
/// A portal reaches at most this many metres from the route.
const WIDEST: f64 = 1.5;
/// How quickly the wanted clearance recovers after a pinch. At 1 a path would have to meet every door
/// square on; lower values allow a slant, and keep it from following each dent in a wall.
const RECOVERY: f64 = 0.35;
/// Neighbouring portals end this share of the way to where they would cross.
const SHORT_OF_CROSSING: f64 = 0.8;
/// The field's bound can be this many cells short on a ridge.
const RIDGE_ERROR: f64 = 0.6;
/// The ever finer steps, in cells, in which the exact ridge of a tight place is looked for.
const RIDGE_STEPS: [f64; 5] = [0.4, 0.2, 0.1, 0.05, 0.025];
/// A walk down from the ridge takes steps of at least this many cells.
const LEAST_DESCENT: f64 = 0.75;
/// Among zones and lanes, whose corners the field does not show, portals are at most this many cells apart.
const SPACING_IN_ZONES: f64 = 3.0;

/// A route within this many radians of breaking a one-way rule is not moved.
const CROSSING: f64 = 0.26;
/// The rules are looked at every this many cells across the route.
const RULE_STEP: f64 = 3.0;

/// A segment across the route that the relaxed path must pass through.
#[derive(Clone, Copy, Debug)]
pub struct Portal {
    /// The distance along the route.
    pub along: f64,
    pub left: GridPoint,
    pub right: GridPoint,
    /// Its known point of most clearance.
    pub ridge: GridPoint,
}

/// A line across the route, on which offsets count to the left.
pub struct Section {
    pub along: f64,
    pub origin: GridPoint,
    pub normal: Vector,
    /// The offsets within which it keeps the rules, and does not cross its neighbours.
    pub rightmost: f64,
    pub leftmost: f64,
    /// Where the climb away from obstacles ended, and the clearance there.
    ridge: f64,
    pub peak: f64,
}

/// The portals along `route`. The first and the last are its ends.
pub fn portals(policy: &ClearancePolicy, route: &Polyline) -> Vec<Portal> {
    let mut sections = sections(policy, route, WIDEST, |clearance| spacing(policy, clearance));
    find_ridges(policy, &mut sections);
    let wanted = wanted_clearance(policy, &sections);
    let mut descents = Vec::from_iter(
        sections.iter().zip(wanted).map(|(section, wanted)| section.descents(wanted.min(section.peak))),
    );
    descend(policy, descents.as_flattened_mut());
    let portal = |(section, ends): (&Section, &[Descent; 2])| {
        let [right, left] = ends.each_ref().map(|end| section.point(end.end()));
        Portal { along: section.along, left, right, ridge: section.point(section.ridge) }
    };
    sections.iter().zip(&descents).map(portal).collect()
}

/// Sections of up to `widest` metres to either side. `spacing` gives the cells to the next from one's clearance.
pub fn sections(
    policy: &ClearancePolicy,
    route: &Polyline,
    widest: f64,
    spacing: impl Fn(f64) -> f64,
) -> Vec<Section> {
    let (window, widest) = (policy.map.cells(FACING_WINDOW).max(2.0), policy.map.cells(widest).max(8.0));
    let mut sections: Vec<Section> = Vec::new();
    let (mut along, [mut behind, mut here, mut ahead]) = (0.0, [(); 3].map(|()| route.cursor()));
    loop {
        let (origin, chord) = (here(along), ahead(along + window) - behind(along - window));
        let normal = chord.left() / chord.norm().max(f64::MIN_POSITIVE);
        let is_end = along == 0.0 || along == route.length();
        let (rightmost, leftmost) = if is_end { (0.0, 0.0) } else { (-widest, widest) };
        let peak = policy.at(origin);
        let mut section = Section { along, origin, normal, rightmost, leftmost, ridge: 0.0, peak };
        section.avoid_costlier_zones(policy);
        section.keep_rules(policy);
        if let Some(previous) = sections.last_mut() {
            previous.keep_apart_from(&mut section);
        }
        let step = spacing(section.peak);
        sections.push(section);
        if along == route.length() {
            return sections;
        }
        along = if along + 1.3 * step < route.length() { along + step } else { route.length() };
    }
}

/// Takes each section uphill until it has the clearance that the path aims for, or is on the ridge.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
fn find_ridges(policy: &ClearancePolicy, sections: &mut [Section]) {
    let target = policy.target;
    let narrow =
        sections.iter_mut().filter(|it| it.peak < target && (it.rightmost != 0.0 || it.leftmost != 0.0));
    let mut climbs = Vec::from_iter(narrow.map(|section| Climb::new(section, target)));
    in_lockstep(policy.map.obstacles(), &mut climbs);

    climbs.retain(|climb| climb.section.peak < target);
    let on_slopes = |Climb { section, .. }: &Climb| {
        section.descents((section.peak - RIDGE_ERROR).max(section.peak / 2.0))
    };
    let mut slopes = Vec::from_iter(climbs.iter().map(on_slopes));
    descend(policy, slopes.as_flattened_mut());
    climbs.iter_mut().zip(&slopes).for_each(|(climb, slopes)| climb.section.refine_ridge(policy, slopes));
}

/// Near enough that a chord between two portals dips only slightly towards a corner.
fn spacing(policy: &ClearancePolicy, clearance: f64) -> f64 {
    let dip = policy.slack(clearance) / 2.0;
    let step = (8.0 * clearance * dip).sqrt().max(0.7) + (clearance - policy.target).max(0.0) / 2.0;
    let has_zones = policy.traversal_cost.has_zones() || !policy.rules.is_empty();
    if has_zones { step.min(SPACING_IN_ZONES) } else { step }
}

/// The least, over all pinches nearby, of √(pinch² + (`RECOVERY` × distance)²).
fn wanted_clearance(policy: &ClearancePolicy, sections: &[Section]) -> Vec<f64> {
    let own = |section: &Section| {
        if section.peak >= policy.target { policy.target } else { policy.floor(section.peak) }
    };
    let mut squared: Vec<f64> =
        sections.iter().map(|section| own(section).max(policy.radius).powi(2)).collect();
    let unaffected = squared.clone();
    for (index, &pinch) in
        unaffected.iter().enumerate().filter(|&(_, &pinch)| pinch < policy.target * policy.target)
    {
        let mut spread = |other: usize| {
            let recovered = pinch + (RECOVERY * (sections[other].along - sections[index].along)).powi(2);
            squared[other] = squared[other].min(recovered);
            // Beyond a tighter pinch, that one rules.
            unaffected[other] > pinch && recovered < policy.target * policy.target
        };
        (index + 1..sections.len()).all(&mut spread);
        (0..index).rev().all(&mut spread);
    }
    squared.into_iter().map(f64::sqrt).collect()
}

impl Section {
    #[inline(always)]
    pub fn point(&self, offset: f64) -> GridPoint {
        self.origin + self.normal * offset
    }

    #[inline(always)]
    fn within_span(&self, offset: f64) -> f64 {
        lesser(greater(offset, self.rightmost), self.leftmost)
    }

    fn avoid_costlier_zones(&mut self, policy: &ClearancePolicy) {
        if policy.traversal_cost.has_zones() {
            let grade = policy.grade(self.origin);
            [self.rightmost, self.leftmost] = [self.rightmost, self.leftmost].map(|limit| {
                let mut offsets = (1..=limit.abs() as u32).map(|cells| f64::from(cells).copysign(limit));
                let costlier = offsets.find(|&offset| policy.grade(self.point(offset)) > grade);
                costlier.map_or(limit, |offset| offset - limit.signum())
            });
        }
    }

    fn keep_rules(&mut self, policy: &ClearancePolicy) {
        if !policy.rules.is_empty() {
            let (rules, heading) = (policy.rules, (-self.normal.left()).heading());
            let allows =
                |offset, turn| rules.allows_at(self.point(offset), Vector::from_heading(heading + turn));
            let may_move = allows(0.0, CROSSING) && allows(0.0, -CROSSING);
            [self.rightmost, self.leftmost] = [self.rightmost, self.leftmost].map(|limit| {
                let offsets = (1..=(limit.abs() / RULE_STEP) as u32)
                    .map(|step| (f64::from(step) * RULE_STEP).copysign(limit));
                offsets.take_while(|&offset| may_move && allows(offset, 0.0)).last().unwrap_or(0.0)
            });
        }
    }

    fn keep_apart_from(&mut self, next: &mut Self) {
        let (closing, gap) = (self.normal.perp(&next.normal), (next.origin - self.origin).perp(&self.normal));
        let limit = SHORT_OF_CROSSING * gap.max(0.0) / closing.abs().max(1e-9);
        if closing > 0.0 {
            [self.leftmost, next.leftmost] = [self.leftmost, next.leftmost].map(|end| end.min(limit));
        } else {
            [self.rightmost, next.rightmost] = [self.rightmost, next.rightmost].map(|end| end.max(-limit));
        }
    }

    /// The field blunts a ridge that runs between cell centres, but it is true on the slopes, and the
    /// ridge is halfway between two points of equal height. Only the tightest need exact distances.
    fn refine_ridge(&mut self, policy: &ClearancePolicy, slopes: &[Descent; 2]) {
        let [right, left] = slopes.each_ref().map(Descent::end);
        if right > self.rightmost && left < self.leftmost {
            self.ridge = right.midpoint(left);
            self.peak =
                (slopes[0].level + ((left - right) / 2.0).min(1.1)).max(policy.at(self.point(self.ridge)));
        }
        if self.peak < policy.radius + RIDGE_ERROR {
            let exact = |point| policy.map.obstacles().clearance(point, f64::INFINITY);
            self.peak = exact(self.point(self.ridge));
            for step in RIDGE_STEPS {
                for offset in [self.ridge - step, self.ridge + step].map(|offset| self.within_span(offset)) {
                    let clearance = exact(self.point(offset));
                    if clearance > self.peak {
                        (self.ridge, self.peak) = (offset, clearance);
                    }
                }
            }
        }
    }

    /// From the ridge to the right and to the left, down to `level`.
    fn descents(&self, level: f64) -> [Descent; 2] {
        [(-1.0, self.rightmost), (1.0, self.leftmost)].map(|(side, limit)| {
            let here = [side * self.ridge, self.peak];
            Descent {
                origin: self.origin,
                normal: self.normal * side,
                side,
                limit: side * limit,
                level,
                before: here,
                here,
            }
        })
    }
}

/// A walk up a section: to the left or, if that is not uphill, to the right.
struct Climb<'a> {
    section: &'a mut Section,
    target: f64,
    side: f64,
    next_offset: f64,
}

impl<'a> Climb<'a> {
    #[inline(always)]
    fn new(section: &'a mut Section, target: f64) -> Self {
        let mut climb = Self { section, target, side: 1.0, next_offset: 0.0 };
        climb.stride();
        climb
    }

    #[inline(always)]
    fn stride(&mut self) {
        let Section { ridge, peak, .. } = *self.section;
        let stride = greater(lesser((self.target - peak) / 4.0, peak / 2.0), 1.0);
        self.next_offset = self.section.within_span(ridge + self.side * stride);
    }
}

impl Walk for Climb<'_> {
    #[inline(always)]
    fn ahead(&self) -> GridPoint {
        self.section.point(self.next_offset)
    }

    #[inline(always)]
    fn step(&mut self, clearance: f64) -> bool {
        let is_uphill = clearance > self.section.peak;
        let turns_round = !is_uphill & (self.side > 0.0) & (self.section.ridge == 0.0);
        self.section.ridge = select_unpredictable(is_uphill, self.next_offset, self.section.ridge);
        self.section.peak = greater(clearance, self.section.peak);
        self.side = select_unpredictable(turns_round, -1.0, self.side);
        self.stride();
        turns_round | (is_uphill & (clearance < self.target))
    }
}

/// A walk along a section until the clearance falls to `level`. Its offsets count in its own direction.
struct Descent {
    origin: GridPoint,
    normal: Vector,
    side: f64,
    limit: f64,
    level: f64,
    /// The offset and the clearance, before and after its last step.
    before: [f64; 2],
    here: [f64; 2],
}

impl Descent {
    #[inline(always)]
    fn next_offset(&self) -> f64 {
        lesser(self.here[0] + greater(self.here[1] - self.level, LEAST_DESCENT), self.limit)
    }

    /// The offset on the section at which it ended.
    fn end(&self) -> f64 {
        let ([from, high], [to, low]) = (self.before, self.here);
        let share =
            if low < self.level { (high - self.level).max(0.0) / (high - low).max(1e-9) } else { 1.0 };
        self.side * (from + (to - from) * share)
    }
}

impl Walk for Descent {
    #[inline(always)]
    fn ahead(&self) -> GridPoint {
        self.origin + self.normal * self.next_offset()
    }

    #[inline(always)]
    fn step(&mut self, clearance: f64) -> bool {
        (self.before, self.here) = (self.here, [self.next_offset(), clearance]);
        (clearance >= self.level) & (self.here[0] < self.limit)
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
fn descend(policy: &ClearancePolicy, descents: &mut [Descent]) {
    in_lockstep(policy.map.obstacles(), descents);
}
