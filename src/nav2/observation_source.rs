//! The sensors of a costmap.

use super::parameters::Parameters;
use crate::config::ScanConfig;

/// A sensor that marks obstacles in a costmap.
#[derive(Clone, Debug, PartialEq)]
pub struct ObservationSource {
    /// As the costmap names it.
    pub topic: String,
    /// It is a `PointCloud2`, and otherwise a `LaserScan`.
    pub is_cloud: bool,
    /// What is nearer, lower or higher than these many metres is not marked.
    min_range: f64,
    heights: [f64; 2],
}

impl ObservationSource {
    /// Those of a `costmap`'s enabled layers, each topic once.
    pub fn all_of(costmap: &Parameters) -> Result<Vec<Self>, String> {
        let mut sources: Vec<Self> = Vec::new();
        for layer in costmap.names("plugins", "") {
            for name in costmap.names(&format!("{layer}.observation_sources"), "") {
                let key = |key: &str| format!("{layer}.{name}.{key}");
                let metres = |name: &str| costmap.number(&key(name), Some(0.0));
                let topic = costmap.get(&key("topic")).unwrap_or(name).to_owned();
                let marks = costmap.flag(&format!("{layer}.enabled"), true)?
                    && costmap.flag(&key("marking"), true)?;
                if marks && sources.iter().all(|known| known.topic != topic) {
                    sources.push(Self {
                        topic,
                        is_cloud: costmap.get(&key("data_type")) == Some("PointCloud2"),
                        min_range: metres("obstacle_min_range")?,
                        heights: [metres("min_obstacle_height")?, metres("max_obstacle_height")?],
                    });
                }
            }
        }
        Ok(sources)
    }

    /// `scan`, leaving out too what the costmap does: the robot's own parts, the floor and the ceiling.
    pub(super) fn narrowed(&self, scan: &ScanConfig) -> ScanConfig {
        let [low, high] = self.heights;
        let mut scan = ScanConfig { min_range: scan.min_range.max(self.min_range), ..scan.clone() };
        if self.is_cloud && low < high {
            (scan.min_height, scan.max_height) = (scan.min_height.max(low), scan.max_height.min(high));
        }
        scan
    }
}
