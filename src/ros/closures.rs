//! The closure services, and the file that carries closures over a restart.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use r2r::ServiceRequest;
use r2r::clearway::msg as own;
use r2r::clearway::srv::{AddClosure, CloseRoad, ListClosures, RemoveClosure};
use r2r::geometry_msgs::msg as geometry;

use super::inbox::{outcome, respond};
use super::parameters::Verdict;
use crate::map::{Closure, ClosureFileError, ClosureFileProblem, Closures};
use crate::{Config, Planner, Point};

/// A call that changes the closures.
pub enum Amendment {
    Add(ServiceRequest<AddClosure::Service>),
    CloseRoad(ServiceRequest<CloseRoad::Service>),
    Remove(ServiceRequest<RemoveClosure::Service>),
}

impl Amendment {
    fn apply(&self, closures: &mut Closures, planner: &mut Planner) -> Verdict {
        match self {
            Self::Add(call) => closures.add(read(&call.message.closure)?).map_err(|error| error.to_string()),
            Self::CloseRoad(call) => {
                let CloseRoad::Request { id, is_edge, cost, lifetime } = call.message;
                let (kind, found) = if is_edge {
                    ("edge", planner.closure_of_edge(id))
                } else {
                    ("road", planner.closure_of_road(id))
                };
                let Closure { name, polygon, .. } =
                    found.ok_or_else(|| format!("the network has no {kind} {id}"))?;
                let terms = read(&own::Closure { name, cost, lifetime, ..Default::default() })?;
                closures.add(Closure { polygon, ..terms }).map_err(|error| error.to_string())
            }
            Self::Remove(call) => {
                let name = &call.message.name;
                closures.remove(name).map(drop).ok_or_else(|| format!("no closure is called {name:?}"))
            }
        }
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

fn read(own::Closure { name, polygon, cost, lifetime }: &own::Closure) -> Result<Closure, String> {
    let end =
        Duration::try_from_secs_f64(*lifetime).ok().and_then(|span| SystemTime::now().checked_add(span));
    let end = end.ok_or_else(|| format!("lifetime is {lifetime:?}, but must be seconds from now, or 0"))?;
    Ok(Closure {
        name: name.clone(),
        polygon: polygon.iter().map(|corner| Point::new(corner.x, corner.y)).collect(),
        cost: (*cost != 0.0).then_some(*cost),
        expires: (*lifetime != 0.0).then_some(end),
    })
}

/// Answers with those of `closures` that have not expired.
pub fn list(call: ServiceRequest<ListClosures::Service>, closures: &Closures) {
    let message = |Closure { name, polygon, cost, expires }: &Closure| {
        let lifetime = expires.map(|end| end.duration_since(SystemTime::now())).transpose().ok()?;
        Some(own::Closure {
            name: name.clone(),
            polygon: polygon.iter().map(|&Point { x, y }| geometry::Point { x, y, z: 0.0 }).collect(),
            cost: cost.unwrap_or_default(),
            lifetime: lifetime.unwrap_or_default().as_secs_f64(),
        })
    };
    respond(call, ListClosures::Response { closures: closures.list().iter().filter_map(message).collect() });
}

/// The closures in force, and their file.
pub struct Store {
    pub path: PathBuf,
    pub closures: Closures,
}

impl Store {
    /// Reads `map.closures_file`, or else the file that belongs to the node called `node_name`.
    pub fn open(config: &Config, node_name: &str) -> Result<Self, String> {
        let path = match &*config.map.closures_file {
            "" => ros_home()?.join(format!("clearway/closures{node_name}.yaml")),
            file => file.into(),
        };
        let mut store = Self { path, closures: Closures::default() };
        store.closures = store.on_disk()?;
        Ok(store)
    }

    /// Changes the file and the closures in force together, or neither.
    pub fn amend(&mut self, amendment: &Amendment, planner: &mut Planner) -> Verdict {
        // Read again, so that what someone has typed into the file meanwhile is not overwritten.
        let mut closures = self.on_disk()?;
        amendment.apply(&mut closures, planner)?;
        closures.save(&self.path).map_err(|error| error.to_string())?;
        self.closures = closures;
        Ok(())
    }

    fn on_disk(&self) -> Result<Closures, String> {
        let mut closures = match Closures::load(&self.path) {
            Err(ClosureFileError { problem: ClosureFileProblem::Io(error), .. })
                if error.kind() == ErrorKind::NotFound =>
            {
                self.closures.clone()
            }
            loaded => loaded.map_err(|error| error.to_string())?,
        };
        closures.drop_expired(SystemTime::now());
        Ok(closures)
    }
}

fn ros_home() -> Result<PathBuf, String> {
    let named = std::env::var_os("ROS_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    named
        .or_else(|| Some(std::env::home_dir()?.join(".ros")))
        .ok_or_else(|| "there is no home folder to keep closures in; set map.closures_file".into())
}
