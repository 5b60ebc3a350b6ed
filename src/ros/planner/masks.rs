//! Keep-out and speed masks from Nav2's costmap filter topics.
//!
//! An info topic says what a mask means, and names the topic that carries it.

use futures::future::AbortHandle;
use r2r::nav_msgs::msg as nav;
use r2r::nav2_msgs::msg::CostmapFilterInfo;

use crate::io::NodeConfig;
use crate::nav2::FilterInfo;
use crate::ros::common::convert;
use crate::ros::common::log::Health;
use crate::ros::common::subscriptions::{Events, LATCHED};
use crate::runtime::{Mask, MaskKind};

/// The masks that have an info topic, each with that topic.
pub fn info_topics(node: &NodeConfig) -> impl Iterator<Item = (MaskKind, &str)> {
    [(MaskKind::Keepout, &*node.keepout_info_topic), (MaskKind::Speed, &*node.speed_info_topic)]
        .into_iter()
        .filter(|(_, topic)| !topic.is_empty())
}

fn read(message: nav::OccupancyGrid, info: FilterInfo, map_frame: &str) -> Result<Mask, String> {
    convert::check_frame(&message.header, map_frame)?;
    Ok(info.mask(convert::grid(message).map_err(|error| error.to_string())?))
}

struct Source {
    kind: MaskKind,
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
        let source = |(kind, topic): (MaskKind, &str)| Source {
            kind,
            topic: topic.to_owned(),
            subscription: None,
            is_in_force: false,
            fault: None,
        };
        Self(info_topics(node).map(source).collect())
    }

    /// Subscribes to the mask that `info` names, in place of any earlier one.
    pub fn subscribe<Event: Send + 'static>(
        &mut self,
        kind: MaskKind,
        info: CostmapFilterInfo,
        map_frame: &str,
        events: &Events<Event>,
        event: fn(MaskKind, Result<Mask, String>) -> Event,
    ) -> Result<(), String> {
        let CostmapFilterInfo { type_: filter_type, filter_mask_topic, base, multiplier, .. } = info;
        let info = FilterInfo { filter_type, base, multiplier };
        info.check(kind)?;
        let Some(source) = self.source(kind) else { return Ok(()) };
        source.topic = filter_mask_topic;
        let map_frame = map_frame.to_owned();
        let subscription = events.subscribe(source.topic.clone(), LATCHED, move |message| {
            let message = message.map_err(|error| format!("filter_mask_topic is no topic name: {error}"));
            event(kind, message.and_then(|message| read(message, info, &map_frame)))
        });
        if let Some(older) = source.subscription.replace(subscription) {
            older.abort();
        }
        Ok(())
    }

    pub fn accept(&mut self, kind: MaskKind) {
        if let Some(source) = self.source(kind) {
            (source.is_in_force, source.fault) = (true, None);
        }
    }

    pub fn refuse(&mut self, kind: MaskKind, fault: String) {
        if let Some(source) = self.source(kind) {
            source.fault = Some(fault);
        }
    }

    /// Why nothing may be planned yet, if that is so.
    pub fn missing(&self) -> Option<String> {
        let Source { kind, topic, fault, .. } = self.0.iter().find(|source| !source.is_in_force)?;
        Some(match fault {
            Some(fault) => format!("the {kind} mask was refused: {fault}"),
            None => format!("the {kind} mask has not arrived; the node is waiting on the topic {topic}"),
        })
    }

    pub fn health(&self) -> Health {
        let refused = self.0.iter().find_map(|source| Some((source.kind, source.fault.as_ref()?)));
        match (self.missing(), refused) {
            (Some(why), _) => Health::Error(why),
            (_, Some((kind, why))) => Health::Warn(format!("keeping the last good {kind} mask: {why}")),
            (None, None) => Health::Ok("no mask is missing".into()),
        }
    }

    fn source(&mut self, kind: MaskKind) -> Option<&mut Source> {
        self.0.iter_mut().find(|source| source.kind == kind)
    }
}
