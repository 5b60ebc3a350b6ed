//! The footprint that was last published, kept over a restart: its publisher may never say it again.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::io::home::ros_home;
use crate::io::{text, versioned};
use crate::model::Footprint;

const VERSION: u32 = 1;
const MAX_MEGABYTES: u64 = 1;
/// The two nodes of one robot. Each reads the other's file too, for what was published while it was down.
const PAIR: [&str; 2] = ["clearway", "follower"];

/// How the footprint in force came about.
pub enum NewBody {
    Published(Footprint),
    Parameter(Option<Footprint>),
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Record {
    version: u32,
    /// The body in the parameters that the node started with. Once the user edits that, the record is void.
    instead_of: String,
    /// `None` once the node has gone back to that body.
    footprint: Option<String>,
}

struct Recalled {
    written: SystemTime,
    instead_of: String,
    footprint: Option<Footprint>,
}

pub struct FootprintMemory {
    /// `None` without a home folder.
    path: Option<PathBuf>,
    configured: String,
    kept: Option<Footprint>,
}

impl FootprintMemory {
    /// Puts what the node called `name` remembers into `config`, and gives what the log should say of that.
    pub fn restore(name: &str, config: &mut Config) -> Result<(Self, Option<String>), String> {
        let mut memory = Self { path: file_of(name), configured: body(config), kept: None };
        let Some(path) = &memory.path else { return Ok((memory, None)) };
        let (own, mut note) = (recall(path)?, None);
        let is_valid = |record: &Recalled| record.instead_of == memory.configured;
        if let Some(void) = own.as_ref().filter(|own| !is_valid(own)) {
            drop(std::fs::remove_file(path));
            note = (void.footprint.as_ref())
                .map(|old| format!("forgot the published footprint {old}: the parameters give a new body"));
        }
        let peers = peer_of(name).and_then(|peer| recall(&file_of(&peer)?).ok()?);
        let newest = peers.into_iter().chain(own).filter(is_valid).max_by_key(|record| record.written);
        memory.kept = newest.and_then(|record| record.footprint);
        if let Some(footprint) = &memory.kept {
            config.robot.footprint = Some(footprint.clone());
            note = Some(format!(
                "restored the footprint that was last published, in place of {}; publish another or set \
                 robot.footprint to change it",
                memory.configured
            ));
        }
        Ok((memory, note))
    }

    /// A parameter lasts only as long as its node. But one that replaces a published footprint is kept
    /// in its place, since neither the old load nor the empty robot would be right.
    pub fn keep(&mut self, new: NewBody) -> Result<(), String> {
        let footprint = match new {
            NewBody::Published(footprint) => Some(footprint),
            NewBody::Parameter(footprint) => footprint.filter(|_| self.kept.is_some()),
        };
        let footprint = footprint.filter(|footprint| footprint.to_string() != self.configured);
        if footprint != self.kept {
            self.save(footprint.as_ref())
                .map_err(|why| format!("a restart would lose the footprint: {why}"))?;
            self.kept = footprint;
        }
        Ok(())
    }

    fn save(&self, footprint: Option<&Footprint>) -> Result<(), String> {
        let path = self.path.as_ref().ok_or("there is no home folder; set ROS_HOME")?;
        let (instead_of, footprint) = (self.configured.clone(), footprint.map(Footprint::to_string));
        let yaml = serde_yaml::to_string(&Record { version: VERSION, instead_of, footprint });
        text::write(path, &yaml.map_err(|why| why.to_string())?)
            .map_err(|why| format!("{}: {why}", path.display()))
    }
}

fn body(Config { robot, .. }: &Config) -> String {
    robot.footprint.as_ref().map_or_else(|| format!("a radius of {} m", robot.radius), Footprint::to_string)
}

fn file_of(node: &str) -> Option<PathBuf> {
    Some(ros_home()?.join(format!("clearway/footprints{node}.yaml")))
}

fn peer_of(node: &str) -> Option<String> {
    let (namespace, name) = node.rsplit_once('/')?;
    let peer = PAIR.iter().find(|&&other| other != name).filter(|_| PAIR.contains(&name))?;
    Some(format!("{namespace}/{peer}"))
}

fn recall(path: &Path) -> Result<Option<Recalled>, String> {
    let read = || -> Result<_, Box<dyn std::error::Error + Send + Sync>> {
        let yaml = match text::read(path, MAX_MEGABYTES) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            yaml => yaml?,
        };
        let Record { instead_of, footprint, .. } = versioned::parse(&yaml, VERSION)?;
        let footprint = footprint.map(|corners| corners.parse()).transpose()?;
        Ok(Some(Recalled { written: path.metadata()?.modified()?, instead_of, footprint }))
    };
    read().map_err(|why| {
        format!("{}: {why}; delete it to start with the body in the parameters", path.display())
    })
}
