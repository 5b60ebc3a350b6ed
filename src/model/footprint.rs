//! A robot's outline, as Nav2 writes it: `[[x, y], …]` in metres about the base frame.

use std::fmt;
use std::str::FromStr;

use crate::geometry::{Point, polygon};

const MOST_CORNERS: usize = 64;
/// No corner is farther than this many metres from the base.
const MOST_REACH: f64 = 10.0;
/// Enough for the most corners at full precision, many times over.
const MOST_BYTES: usize = 20_000;

/// A polygon that does not cross itself. It may be concave, and need not be centred on the base.
#[derive(Clone, Debug, PartialEq)]
pub struct Footprint {
    corners: Vec<Point>,
    incentre: Point,
}

/// Why some corners make no footprint.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum FootprintError {
    #[error("a footprint is a list of corners, such as [[0.6, 0.4], [-0.6, 0.4], [-0.6, -0.4], [0.6, -0.4]]")]
    Syntax,
    #[error("a footprint needs 3 to {MOST_CORNERS} corners, not {0}")]
    Count(usize),
    #[error("the footprint's corner {0} is not within {MOST_REACH} m of the base")]
    TooFar(Point),
    #[error("the footprint crosses itself or has no area; list its corners in order round the body")]
    Tangled,
}

impl Footprint {
    /// The polygon through `corners`, in either order. A repeated corner counts once.
    pub fn new(mut corners: Vec<Point>) -> Result<Self, FootprintError> {
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        if !(3..=MOST_CORNERS).contains(&corners.len()) {
            return Err(FootprintError::Count(corners.len()));
        }
        let is_near = |corner: &&Point| corner.distance(Point::default()) <= MOST_REACH;
        if let Some(&corner) = corners.iter().find(|corner| !is_near(corner)) {
            return Err(FootprintError::TooFar(corner));
        }
        let mut footprint = Self { corners, incentre: Point::default() };
        footprint.incentre = footprint.deepest_point();
        if polygon::crosses_itself(&footprint.corners) || footprint.inner_radius() < 1e-6 {
            return Err(FootprintError::Tangled);
        }
        Ok(footprint)
    }

    /// The corners, in order round the body.
    pub fn corners(&self) -> &[Point] {
        &self.corners
    }

    /// The radius of the circle about the base that covers the body.
    pub fn outer_radius(&self) -> f64 {
        self.corners.iter().map(|corner| corner.distance(Point::default())).fold(0.0, f64::max)
    }

    /// The radius of a circle that the body covers, and about the largest. No narrower gap lets it pass.
    pub fn inner_radius(&self) -> f64 {
        -self.distance_to(self.incentre)
    }

    /// The centre of that circle.
    pub(crate) fn incentre(&self) -> Point {
        self.incentre
    }

    /// Metres from the outline to `point`, which is in the base frame; negative inside the body.
    pub fn distance_to(&self, point: Point) -> f64 {
        polygon::signed_distance(&self.corners, point)
    }

    /// Tries points along the chords at several heights, which find a thin body as surely as a fat one.
    fn deepest_point(&self) -> Point {
        const PARTS: u32 = 32;
        let shares = || (1..PARTS).map(|part| f64::from(part) / f64::from(PARTS));
        let heights = self.corners.iter().map(|corner| corner.y);
        let (low, high) = (heights.clone().fold(f64::MAX, f64::min), heights.fold(f64::MIN, f64::max));
        let mut candidates = vec![Point::default()];
        for y in shares().map(|share| low + (high - low) * share) {
            let mut xs: Vec<f64> = polygon::edges(&self.corners).filter_map(|edge| edge.x_at(y)).collect();
            xs.sort_by(f64::total_cmp);
            for &[from, to] in xs.as_chunks().0 {
                candidates.extend(shares().map(|share| Point::new(from + (to - from) * share, y)));
            }
        }
        // Among equals, the nearest to the base.
        let rank = |point: &Point| self.distance_to(*point) + 1e-6 * point.distance(Point::default());
        let ranked = candidates.into_iter().map(|point| (rank(&point), point));
        ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Point::default, |best| best.1)
    }
}

impl FromStr for Footprint {
    type Err = FootprintError;

    fn from_str(text: &str) -> Result<Self, FootprintError> {
        let pairs = (text.len() <= MOST_BYTES).then(|| serde_yaml::from_str::<Vec<[f64; 2]>>(text).ok());
        let pairs = pairs.flatten().ok_or(FootprintError::Syntax)?;
        Self::new(pairs.into_iter().map(|[x, y]| Point::new(x, y)).collect())
    }
}

impl fmt::Display for Footprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.corners.iter().map(|corner| [corner.x, corner.y])).finish()
    }
}
