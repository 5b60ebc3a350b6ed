//! `/parameter_events`, from which tools learn that a parameter has changed.

use r2r::rcl_interfaces::msg::{Parameter, ParameterEvent};
use r2r::{Publisher, QosProfile};

use super::clock::NodeClock;
use super::parameters::{get, names};
use crate::io::NodeSettings;

pub struct ParameterEvents {
    node: String,
    publisher: Publisher<ParameterEvent>,
    announced: Vec<Parameter>,
}

impl ParameterEvents {
    /// Announces each of `settings` as new.
    pub fn new(node: &mut r2r::Node, settings: &NodeSettings) -> r2r::Result<Self> {
        let publisher = node.create_publisher("/parameter_events", QosProfile::parameter_events())?;
        let events = Self { node: node.fully_qualified_name()?, publisher, announced: all(settings) };
        events.publish(ParameterEvent { new_parameters: events.announced.clone(), ..Default::default() });
        Ok(events)
    }

    /// Announces those of `settings` that have changed, and tells whether any has.
    pub fn update(&mut self, settings: &NodeSettings) -> bool {
        let before = std::mem::replace(&mut self.announced, all(settings));
        let changed_parameters =
            Vec::from_iter(self.announced.iter().filter(|it| !before.contains(it)).cloned());
        let has_changed = !changed_parameters.is_empty();
        if has_changed {
            self.publish(ParameterEvent { changed_parameters, ..Default::default() });
        }
        has_changed
    }

    fn publish(&self, event: ParameterEvent) {
        let (stamp, node) = (NodeClock::new(false).stamp(), self.node.clone());
        // It fails only once the node is gone.
        drop(self.publisher.publish(&ParameterEvent { stamp, node, ..event }));
    }
}

fn all(settings: &NodeSettings) -> Vec<Parameter> {
    names().map(|name| Parameter { name: name.into(), value: get(name, settings) }).collect()
}
