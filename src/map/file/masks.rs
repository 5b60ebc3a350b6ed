//! Keep-out and speed masks on disk.

use std::sync::Arc;

use super::MapFileError;
use crate::Planner;
use crate::map::{OccupancyGrid, SpeedMask};

impl Planner {
    /// Reads `map.keepout_file` and `map.speed_mask_file`, and puts them in force.
    ///
    /// A mask with no file is left as it is, since it may come from elsewhere. On error nothing changes.
    pub fn load_masks(&mut self) -> Result<(), MapFileError> {
        let map = self.config().map.clone();
        let (keepout, speed) = (load(&map.keepout_file)?, load(&map.speed_mask_file)?);
        if keepout.is_some() {
            self.set_keepout(keepout);
        }
        if let Some(grid) = speed {
            self.set_speed_mask(Some(SpeedMask {
                grid,
                base: map.speed_mask_base,
                multiplier: map.speed_mask_multiplier,
                is_percent: map.speed_mask_percent,
            }));
        }
        Ok(())
    }
}

fn load(file: &str) -> Result<Option<Arc<OccupancyGrid>>, MapFileError> {
    (!file.is_empty()).then(|| OccupancyGrid::load(file.as_ref()).map(Arc::new)).transpose()
}
