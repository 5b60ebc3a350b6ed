//! One bearing of a sweep, seen from the side: which heights an obstacle fills, and which the rays cross.

/// Rays up to this many radians apart are neighbours, as the rings of a sparse 3D lidar are.
const NEIGHBOURING: f64 = 0.055;
/// What lies up to this many metres behind a hit is the same thing, as a shin is behind a toe.
const DEEPEST: f64 = 0.25;
/// A face that recedes by less than this many metres is sheer.
const SHEER: f64 = 0.06;
/// A ray within this many metres of an obstacle's top or bottom may graze past it.
const GRAZING: f64 = 0.03;
/// A ray within this many metres of a height is at that height.
const SAME_HEIGHT: f64 = 0.005;
/// A ray has passed a place if it ends this many metres beyond.
const RANGE_NOISE: f64 = 0.03;
/// What spans more than this many metres is tall.
const TALL: f64 = 0.2;

/// A ray, which is free for `range` metres over the floor and rises by `slope` in each.
#[derive(Clone, Copy, Debug)]
pub struct Sightline {
    pub slope: f64,
    pub range: f64,
    pub ends_on_obstacle: bool,
}

/// The rays at one bearing, lowest first, of a sensor at `height`.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub height: f64,
    pub rays: &'a [Sightline],
}

/// The heights that an obstacle was seen to fill at a hit, and up to `depth` metres behind it.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    bottom: f64,
    top: f64,
    depth: f64,
}

impl Extent {
    /// Of a hit at `height` by a lone ray. What a falling ray meets is taken to stand on the `floor`.
    pub fn of_lone_hit(height: f64, slope: f64, floor: f64) -> Self {
        let bottom = if slope < 0.0 { floor.min(height - GRAZING) } else { height - GRAZING };
        Self { bottom, top: height + GRAZING, depth: 0.0 }
    }

    /// Takes in that a level lidar has met it too, at `height` and so far `behind` the hit. That lidar can then see
    /// it go, outside a camera's view.
    pub fn extend_to(&mut self, height: f64, behind: f64) {
        if self.is_tall() && height < self.bottom + GRAZING && behind <= self.depth + SHEER {
            (self.bottom, self.depth) = (height - GRAZING, self.depth.max(behind));
        }
    }

    pub fn is_tall(&self) -> bool {
        self.top - self.bottom >= TALL
    }

    /// Whether it may stick out of `other`, as a foot or an arm does.
    pub fn may_be_part_of(&self, other: &Self) -> bool {
        other.is_tall() && (!self.is_tall() || other.bottom + TALL < self.bottom)
    }

    /// Whether it is like a wall, of which any part shows where the rest is.
    fn is_sheer(&self) -> bool {
        self.is_tall() && self.depth < SHEER
    }

    pub fn bottom(&self) -> f64 {
        self.bottom
    }

    /// The least and the greatest height at which a ray is sure to meet it.
    fn core(&self) -> [f64; 2] {
        let inset = GRAZING.min((self.top - self.bottom) / 2.0);
        [self.bottom + inset - SAME_HEIGHT, self.top - inset + SAME_HEIGHT]
    }
}

impl Column<'_> {
    /// Of the obstacle on which the ray at `index` ends.
    pub fn extent(&self, index: usize) -> Extent {
        let hit = self.rays[index];
        let is_on_it = |ray: &Sightline| ray.ends_on_obstacle && (ray.range - hit.range).abs() <= DEEPEST;
        let joins = |pair: &&[Sightline]| pair.iter().all(is_on_it) && are_neighbours(pair[0], pair[1]);
        let below = self.rays[..=index].windows(2).rev().take_while(joins).count();
        let above = self.rays[index..].windows(2).take_while(joins).count();
        let none = Extent { bottom: f64::INFINITY, top: f64::NEG_INFINITY, depth: 0.0 };
        self.rays[index - below..=index + above].iter().fold(none, |extent, ray| {
            let height = self.height_of(ray, ray.range);
            Extent {
                bottom: extent.bottom.min(height),
                top: extent.top.max(height),
                depth: extent.depth.max(ray.range - hit.range),
            }
        })
    }

    /// Whether rays go on where an obstacle of this `extent`, at `range`, would have stopped them.
    pub fn sees_through(&self, extent: &Extent, range: f64) -> bool {
        let [low, high] = extent.core();
        let first = self.rays.partition_point(|ray| self.height_of(ray, range) < low);
        let end = self.rays.partition_point(|ray| self.height_of(ray, range) <= high);
        let witnesses = match (first < end, self.rays.get(first.wrapping_sub(1)..first + 1)) {
            (true, _) => &self.rays[first..end],
            // It is thin enough to lie between two rings.
            (false, Some(pair)) if are_neighbours(pair[0], pair[1]) => pair,
            _ => return false,
        };
        witnesses.iter().all(|ray| ray.range > range + extent.depth + RANGE_NOISE)
    }

    /// Whether the `new` extent that it shows at `range` says all that the `old` one did. That of an obstacle which
    /// is slipping out of view does not: its face would shrink to an edge, and the next ray would graze past that.
    pub fn renews(&self, old: &Extent, new: &Extent, range: f64) -> bool {
        let sees_bottom = self.rays.first().is_some_and(|ray| self.height_of(ray, range) <= old.bottom);
        let sees_top = self.rays.last().is_some_and(|ray| self.height_of(ray, range) >= old.top);
        if new.is_tall() { sees_bottom || old.is_sheer() } else { sees_bottom && sees_top }
    }

    fn height_of(&self, ray: &Sightline, range: f64) -> f64 {
        self.height + ray.slope * range
    }
}

fn are_neighbours(lower: Sightline, upper: Sightline) -> bool {
    // The tangent of the angle between them.
    upper.slope - lower.slope <= NEIGHBOURING * (1.0 + lower.slope * upper.slope)
}
