//! The static map: what arrives on `map` and `map_updates`, and what became of it.
//!
//! No one subscription gets both a latched publisher's old message and a volatile publisher's new
//! ones. So there are two, and a latched publisher's new maps arrive on both.

use std::time::{Duration, Instant};

use r2r::map_msgs::msg::OccupancyGridUpdate;
use r2r::nav_msgs::msg as nav;

use super::publishers::Publishers;
use crate::io::NodeSettings;
use crate::map::{Cell, Frame, OccupancyGrid};
use crate::ros::common::convert::{self, since_epoch};
use crate::ros::common::log::Health;
use crate::runtime::{Moment, Patch, PlanError};

/// How far one subscription may trail the other.
const LAG: Duration = Duration::from_secs(2);

/// The subscription that a map came by.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Latched,
    Volatile,
}

/// The newest map from the topic, which the map updater may not have seen yet.
struct Newest {
    channel: Channel,
    stamp: Duration,
    arrived: Instant,
    frame: Frame,
    is_patched: bool,
}

#[derive(Default)]
pub struct Maps {
    /// What to do about a missing map.
    advice: &'static str,
    newest: Option<Newest>,
    /// The arrival and the stamp of the last map or patch.
    last_news: Option<Moment>,
    /// Of the map in force.
    frame: Option<Frame>,
    /// Why the newest map was refused, if it was.
    fault: Option<String>,
    /// Why a patch to the newest map was refused, if one was.
    patch_fault: Option<String>,
}

impl Maps {
    pub fn new(settings: &NodeSettings) -> Self {
        let advice = match settings.nav2.enabled {
            true => "check that Nav2's planner_server is active and publishes global_costmap/costmap",
            false => "publish one on the topic map, or set map.file",
        };
        Self { advice, ..Self::default() }
    }

    /// The grid in `message`, or `None` for the trailing copy of a map that has been replaced or patched.
    pub fn read(
        &mut self,
        message: nav::OccupancyGrid,
        channel: Channel,
        map_frame: &str,
    ) -> Result<Option<OccupancyGrid>, String> {
        convert::check_frame(&message.header, map_frame)?;
        let stamp = since_epoch(&message.header.stamp);
        if let Some(newest) = &self.newest
            && newest.channel != channel
            && (stamp < newest.stamp || stamp == newest.stamp && newest.is_patched)
            && newest.arrived.elapsed() < LAG
        {
            return Ok(None);
        }
        let grid = convert::grid(message).map_err(|error| error.to_string())?;
        let frame = *grid.frame();
        self.newest = Some(Newest { channel, stamp, arrived: Instant::now(), frame, is_patched: false });
        (self.fault, self.patch_fault) = (None, None);
        self.note_news(stamp);
        Ok(Some(grid))
    }

    /// The patch in `message`, or `None` if a newer map has overtaken it.
    pub fn read_patch(
        &mut self,
        message: OccupancyGridUpdate,
        map_frame: &str,
    ) -> Result<Option<Patch>, String> {
        convert::check_frame(&message.header, map_frame)?;
        if self.fault.is_some() {
            return Err("the map that it belongs to was refused".into());
        }
        let stamp = since_epoch(&message.header.stamp);
        let frame = match &mut self.newest {
            Some(newest) if !stamp.is_zero() && stamp < newest.stamp && newest.arrived.elapsed() < LAG => {
                return Ok(None);
            }
            Some(newest) => {
                newest.is_patched = true;
                newest.frame
            }
            None => self.frame.ok_or("there is no map yet")?,
        };
        let OccupancyGridUpdate { x, y, width, height, data, .. } = message;
        let patch = Patch::new(Cell { x, y }, width, height, data, &frame)?;
        self.note_news(stamp);
        Ok(Some(patch))
    }

    /// After the clock has jumped back, an earlier stamp no longer means an older message.
    pub fn rewind(&mut self) {
        self.newest.iter_mut().for_each(|newest| newest.stamp = Duration::ZERO);
    }

    fn note_news(&mut self, stamp: Duration) {
        self.last_news = Some(Moment { wall: Instant::now(), stamp });
    }

    /// Whether a map or a patch has been made since `moment`, and has arrived.
    pub fn is_newer_than(&self, moment: Moment) -> bool {
        let is_later = |stamp: Duration| stamp.is_zero() || stamp >= moment.stamp;
        self.last_news.is_some_and(|news| news.wall > moment.wall && is_later(news.stamp))
    }

    pub fn accept(&mut self, frame: Frame, publishers: &Publishers) {
        if self.frame.replace(frame) != Some(frame) {
            publishers.log.inform(&format!("the map has {}", dimensions(&frame)));
        }
    }

    pub fn accept_file(&mut self, grid: &OccupancyGrid, publishers: &Publishers) {
        self.patch_fault = None;
        self.accept(*grid.frame(), publishers);
        publishers.share_map(grid);
    }

    pub fn refuse(&mut self, fault: String, publishers: &Publishers) {
        if self.fault.as_ref() != Some(&fault) {
            publishers.log.warn(&format!("refused a map: {fault}"));
        }
        self.fault = Some(fault);
    }

    pub fn refuse_patch(&mut self, fault: String, publishers: &mut Publishers) {
        let fault = format!("refused a patch: {fault}");
        publishers.complain(&fault);
        self.patch_fault = Some(fault);
    }

    /// Why nothing can be planned yet, if that is so.
    pub fn missing(&self) -> Option<PlanError> {
        self.frame.is_none().then(|| self.no_map())
    }

    pub fn health(&self) -> Health {
        match (&self.frame, &self.fault, &self.patch_fault) {
            (None, ..) => Health::Error(self.no_map().to_string()),
            (_, Some(fault), _) => Health::Warn(format!("keeping the last good map: {fault}")),
            (_, _, Some(fault)) => Health::Warn(fault.clone()),
            (Some(frame), None, None) => Health::Ok(dimensions(frame)),
        }
    }

    fn no_map(&self) -> PlanError {
        PlanError::NoMap(match &self.fault {
            Some(fault) => format!("there is no map, because the last one was refused: {fault}"),
            None => format!("there is no map yet; {}", self.advice),
        })
    }
}

fn dimensions(frame: &Frame) -> String {
    format!("{} × {} cells of {} m", frame.width(), frame.height(), frame.resolution())
}
