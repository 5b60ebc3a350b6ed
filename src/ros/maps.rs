//! Maps from the `map` topic.
//!
//! No one subscription gets both a latched publisher's old message and a volatile publisher's new
//! ones. So there are two, and a latched publisher's new maps arrive on both.

use std::time::{Duration, Instant};

use r2r::nav_msgs::msg as nav;

use super::convert::{self, frame_name, since_epoch};
use crate::map::OccupancyGrid;

/// How far one subscription may trail the other.
const LAG: Duration = Duration::from_secs(2);

/// The subscription that a map came by.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Latched,
    Volatile,
}

#[derive(Default)]
pub struct MapTopic {
    newest: Option<(Channel, Duration, Instant)>,
}

impl MapTopic {
    /// The grid in `message`, or `None` for the trailing copy of a map that has been replaced.
    pub fn read(
        &mut self,
        message: nav::OccupancyGrid,
        channel: Channel,
        map_frame: &str,
    ) -> Result<Option<OccupancyGrid>, String> {
        let frame = frame_name(&message.header.frame_id);
        if !frame.is_empty() && frame != frame_name(map_frame) {
            return Err(format!("header.frame_id is {frame}, but node.map_frame is {map_frame}"));
        }
        let stamp = since_epoch(&message.header.stamp);
        if let Some((other, newest, arrived)) = self.newest
            && other != channel
            && stamp < newest
            && arrived.elapsed() < LAG
        {
            return Ok(None);
        }
        let grid = convert::grid(message).map_err(|error| error.to_string())?;
        self.newest = Some((channel, stamp, Instant::now()));
        Ok(Some(grid))
    }
}
