//! The closure services, and the file that carries closures over a restart.

use std::time::{Duration, SystemTime};

use r2r::ServiceRequest;
use r2r::clearway::msg as own;
use r2r::clearway::srv::{AddClosure, CloseRoad, ListClosures, RemoveClosure};
use r2r::geometry_msgs::msg as geometry;

use crate::config::Config;
use crate::geometry::Point;
use crate::io::ClosureFile;
use crate::io::home::ros_home;
use crate::map::Closure;
use crate::planner::{Planner, Workspace};
use crate::ros::common::parameters::Verdict;
use crate::ros::common::subscriptions::{outcome, respond};

/// A call that changes the closures.
pub enum ClosureCall {
    Add(ServiceRequest<AddClosure::Service>),
    CloseRoad(ServiceRequest<CloseRoad::Service>),
    Remove(ServiceRequest<RemoveClosure::Service>),
}

impl ClosureCall {
    /// Changes the file and the closures in force together, or neither.
    pub fn apply(
        &self,
        file: &mut ClosureFile,
        planner: Option<&Planner>,
        workspace: &mut Workspace,
    ) -> Verdict {
        let mut add = |closure| file.amend(|closures| closures.add(closure).map_err(|why| why.to_string()));
        let amended = match self {
            Self::Add(call) => add(read(&call.message.closure)?),
            Self::CloseRoad(call) => {
                add(across_road(&call.message, planner.ok_or("there is no map yet")?, workspace)?)
            }
            Self::Remove(call) => file.amend(|closures| {
                let name = &call.message.name;
                closures.remove(name).map(drop).ok_or_else(|| format!("no closure is called {name:?}"))
            }),
        };
        amended.map_err(|why| why.to_string())?
    }

    pub fn answer(self, verdict: Verdict) {
        let (success, message) = outcome(verdict);
        match self {
            Self::Add(call) => respond(call, AddClosure::Response { success, message }),
            Self::CloseRoad(call) => respond(call, CloseRoad::Response { success, message }),
            Self::Remove(call) => respond(call, RemoveClosure::Response { success, message }),
        }
    }
}

fn across_road(
    &CloseRoad::Request { id, is_edge, cost, lifetime }: &CloseRoad::Request,
    planner: &Planner,
    workspace: &mut Workspace,
) -> Result<Closure, String> {
    let find = |planner: &mut Planner| {
        if is_edge {
            planner.prepare_roads().closure_of_edge(id)
        } else {
            planner.prepare_roads().closure_of_road(id)
        }
    };
    let found = workspace.run(planner.clone(), find).map_err(|panic| panic.to_string())?;
    let kind = if is_edge { "edge" } else { "road" };
    let Closure { name, polygon, .. } = found.ok_or_else(|| format!("the network has no {kind} {id}"))?;
    Ok(Closure { polygon, ..read(&own::Closure { name, cost, lifetime, ..Default::default() })? })
}

fn read(message: &own::Closure) -> Result<Closure, String> {
    let own::Closure { name, polygon, cost, lifetime, speed_limit, is_one_way, direction } = message;
    if !is_one_way && *direction != 0.0 {
        return Err("direction is given, but is_one_way is false".into());
    }
    let end =
        Duration::try_from_secs_f64(*lifetime).ok().and_then(|span| SystemTime::now().checked_add(span));
    let end = end.ok_or_else(|| format!("lifetime is {lifetime:?}, but must be seconds from now, or 0"))?;
    Ok(Closure {
        name: name.clone(),
        polygon: polygon.iter().map(|corner| Point::new(corner.x, corner.y)).collect(),
        cost: (*cost != 0.0).then_some(*cost),
        speed_limit: (*speed_limit != 0.0).then_some(*speed_limit),
        direction: is_one_way.then_some(*direction),
        expires: (*lifetime != 0.0).then_some(end),
    })
}

/// Answers with those of `closures` that have not expired.
pub fn list(call: ServiceRequest<ListClosures::Service>, closures: &[Closure]) {
    let message = |Closure { name, polygon, cost, speed_limit, direction, expires }: &Closure| {
        let lifetime = expires.map(|end| end.duration_since(SystemTime::now())).transpose().ok()?;
        Some(own::Closure {
            name: name.clone(),
            polygon: polygon.iter().map(|at| geometry::Point { x: at.x, y: at.y, z: 0.0 }).collect(),
            cost: cost.unwrap_or_default(),
            lifetime: lifetime.unwrap_or_default().as_secs_f64(),
            speed_limit: speed_limit.unwrap_or_default(),
            is_one_way: direction.is_some(),
            direction: direction.unwrap_or_default(),
        })
    };
    respond(call, ListClosures::Response { closures: closures.iter().filter_map(message).collect() });
}

/// Reads `map.closures_file`, or else the file that belongs to the node called `node_name`.
pub fn open(config: &Config, node_name: &str) -> Result<ClosureFile, String> {
    if !config.map.closures_file.is_empty() {
        let opened = ClosureFile::open_named(config.map.closures_file.clone().into());
        return opened.map_err(|error| format!("map.closures_file: {error}"));
    }
    let home = ros_home().ok_or("there is no home folder to keep closures in; set map.closures_file")?;
    ClosureFile::open(home.join(format!("clearway/closures{node_name}.yaml")))
        .map_err(|error| error.to_string())
}

/// Takes up what others have written, and says what is amiss with the file.
pub fn reload(file: &mut ClosureFile, config: &Config) -> Verdict {
    file.reload().map_err(|fault| format!("keeping the last good closures: {fault}"))?;
    if file.is_missing() && !config.map.closures_file.is_empty() {
        let path = file.path().display();
        return Err(format!("map.closures_file: there is no {path} yet, so no closure is in force"));
    }
    Ok(())
}
