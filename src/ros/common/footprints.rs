//! A footprint that changes at run time, as when a load is picked up.

use std::sync::mpsc;
use std::thread;

use r2r::geometry_msgs::msg::Polygon;

use super::footprint_memory::{FootprintMemory, NewBody};
use super::log::{Fatal, Health, Log};
use super::subscriptions::{LATCHED, Subscriptions};
use crate::config::Config;
use crate::geometry::Point;
use crate::io::NodeSettings;
use crate::model::Footprint;
use crate::nav2::Body;
use crate::nav2::costmap::decimal;

/// A footprint from the topic, or why it is refused.
pub type PublishedFootprint = Result<Footprint, String>;

pub fn subscribe<Event: Send + 'static>(
    subscriptions: &mut Subscriptions<Event>,
    settings: &NodeSettings,
    event: fn(PublishedFootprint) -> Event,
) -> r2r::Result<()> {
    let topic = if settings.nav2.enabled { "global_costmap/footprint" } else { "footprint" };
    // No one subscription hears every kind of publisher in full. A second copy changes nothing.
    for qos in [LATCHED, LATCHED.volatile(), LATCHED.volatile().best_effort()] {
        subscriptions.subscribe(topic, qos.keep_last(1), move |polygon| event(read(&polygon)))?;
    }
    Ok(())
}

fn read(polygon: &Polygon) -> PublishedFootprint {
    let corners = polygon.points.iter().map(|corner| Point::new(decimal(corner.x), decimal(corner.y)));
    Footprint::new(corners.collect()).map_err(refusal)
}

pub fn refusal(cause: impl std::fmt::Display) -> String {
    format!("refused a footprint, and kept the last body: {cause}")
}

/// Puts `body` in force, and logs it if it is new.
pub fn adopt(body: &Body, config: &mut Config, log: &Log) {
    let before = config.robot.clone();
    body.put_in(&mut config.robot);
    if config.robot != before {
        log.inform(&describe(config));
    }
}

/// The body in force, in words.
pub fn describe(config: &Config) -> String {
    match &config.robot.footprint {
        Some(footprint) => format!("robot.footprint is {footprint}"),
        None => format!("robot.radius is {} m", config.robot.radius),
    }
}

/// `fault` is why the newest footprint was refused, if it was.
pub fn health(config: &Config, fault: Option<&String>) -> Health {
    fault.cloned().map_or_else(|| Health::Ok(describe(config)), Health::Error)
}

/// A [`FootprintMemory`] on a thread of its own, for a node that must never wait for the disk.
pub struct Recorder(mpsc::Sender<NewBody>);

impl Recorder {
    /// Puts what `node` remembers into `config`.
    pub fn restore(node: &r2r::Node, config: &mut Config, log: Log) -> Result<Self, Fatal> {
        let warn = move |text: String| log.warn(&text);
        let (mut memory, note) = FootprintMemory::restore(&node.fully_qualified_name()?, config)?;
        note.into_iter().for_each(&warn);
        let (sender, bodies) = mpsc::channel();
        thread::spawn(move || bodies.iter().filter_map(|new| memory.keep(new).err()).for_each(warn));
        Ok(Self(sender))
    }

    pub fn hear(&self, footprint: &Footprint) {
        drop(self.0.send(NewBody::Published(footprint.clone())));
    }

    /// Call this after parameters were set.
    pub fn configure(&self, config: &Config) {
        drop(self.0.send(NewBody::Parameter(config.robot.footprint.clone())));
    }
}
