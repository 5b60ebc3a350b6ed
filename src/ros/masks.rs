//! Keep-out and speed masks from Nav2's costmap filter topics.
//!
//! An info topic says what a mask means, and names the topic that carries it.

use std::sync::Arc;

use futures::future::AbortHandle;
use r2r::nav_msgs::msg as nav;
use r2r::nav2_msgs::msg::CostmapFilterInfo;

use super::events::Event;
use crate::config::NodeConfig;
use crate::map::{OccupancyGrid, SpeedMask};
use crate::ros::common::convert;
use crate::ros::common::log::Health;
use crate::ros::common::subscriptions::Events;
use crate::ros::common::subscriptions::LATCHED;

const KEEPOUT: u8 = 0;
const SPEED_IN_PERCENT: u8 = 1;
const SPEED_IN_METRES: u8 = 2;

#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum Filter {
    #[strum(to_string = "keep-out")]
    Keepout,
    #[strum(to_string = "speed")]
    Speed,
}

impl Filter {
    /// The filters that have an info topic, each with that topic.
    pub fn configured(node: &NodeConfig) -> impl Iterator<Item = (Self, &str)> {
        [(Self::Keepout, &*node.keepout_info_topic), (Self::Speed, &*node.speed_info_topic)]
            .into_iter()
            .filter(|(_, topic)| !topic.is_empty())
    }

    fn check(self, info: &CostmapFilterInfo) -> Result<(), String> {
        match (self, info.type_) {
            (Self::Keepout, KEEPOUT) => Ok(()),
            (Self::Speed, SPEED_IN_PERCENT | SPEED_IN_METRES) => {
                let is_finite = info.base.is_finite() && info.multiplier.is_finite();
                is_finite.then_some(()).ok_or_else(|| "base and multiplier must be finite".into())
            }
            (_, other) => Err(format!("the info has type {other}, which is not that of a {self} filter")),
        }
    }
}

pub enum Mask {
    Keepout(Arc<OccupancyGrid>),
    Speed(SpeedMask),
}

impl Mask {
    fn read(message: nav::OccupancyGrid, info: &CostmapFilterInfo, map_frame: &str) -> Result<Self, String> {
        convert::check_frame(&message.header, map_frame)?;
        let grid = Arc::new(convert::grid(message).map_err(|error| error.to_string())?);
        Ok(match info.type_ {
            KEEPOUT => Self::Keepout(grid),
            unit => Self::Speed(SpeedMask {
                grid,
                base: convert::decimal(info.base),
                multiplier: convert::decimal(info.multiplier),
                is_percent: unit == SPEED_IN_PERCENT,
            }),
        })
    }

    pub fn filter(&self) -> Filter {
        match self {
            Self::Keepout(_) => Filter::Keepout,
            Self::Speed(_) => Filter::Speed,
        }
    }
}

struct Source {
    filter: Filter,
    /// The topic that is to deliver next: the info's, and then the mask's.
    topic: String,
    subscription: Option<AbortHandle>,
    is_in_force: bool,
    /// Why the newest message was refused, if it was.
    fault: Option<String>,
}

/// How far each configured mask has come.
pub struct Masks(Vec<Source>);

impl Masks {
    pub fn new(node: &NodeConfig) -> Self {
        let source = |(filter, topic): (Filter, &str)| Source {
            filter,
            topic: topic.to_owned(),
            subscription: None,
            is_in_force: false,
            fault: None,
        };
        Self(Filter::configured(node).map(source).collect())
    }

    /// Subscribes to the mask that `info` names, in place of any earlier one.
    pub fn subscribe(
        &mut self,
        filter: Filter,
        info: CostmapFilterInfo,
        map_frame: &str,
        events: &Events<Event>,
    ) -> Result<(), String> {
        filter.check(&info)?;
        let Some(source) = self.source(filter) else { return Ok(()) };
        source.topic.clone_from(&info.filter_mask_topic);
        let map_frame = map_frame.to_owned();
        let subscription = events.subscribe(source.topic.clone(), LATCHED, move |message| {
            let message = message.map_err(|error| format!("filter_mask_topic is no topic name: {error}"));
            Event::Mask(filter, message.and_then(|message| Mask::read(message, &info, &map_frame)))
        });
        if let Some(older) = source.subscription.replace(subscription) {
            older.abort();
        }
        Ok(())
    }

    pub fn accept(&mut self, filter: Filter) {
        if let Some(source) = self.source(filter) {
            (source.is_in_force, source.fault) = (true, None);
        }
    }

    pub fn refuse(&mut self, filter: Filter, fault: String) {
        if let Some(source) = self.source(filter) {
            source.fault = Some(fault);
        }
    }

    /// Why nothing may be planned yet, if that is so.
    pub fn missing(&self) -> Option<String> {
        let Source { filter, topic, fault, .. } = self.0.iter().find(|source| !source.is_in_force)?;
        Some(match fault {
            Some(fault) => format!("the {filter} mask was refused: {fault}"),
            None => format!("the {filter} mask has not arrived; the node is waiting on the topic {topic}"),
        })
    }

    pub fn health(&self) -> Health {
        let refused = self.0.iter().find_map(|source| Some((source.filter, source.fault.as_ref()?)));
        match (self.missing(), refused) {
            (Some(why), _) => Health::Error(why),
            (_, Some((filter, why))) => Health::Warn(format!("keeping the last good {filter} mask: {why}")),
            (None, None) => Health::Ok("no mask is missing".into()),
        }
    }

    fn source(&mut self, filter: Filter) -> Option<&mut Source> {
        self.0.iter_mut().find(|source| source.filter == filter)
    }
}
