//! Where a prepared map has changed, for whoever keeps state that rests on it.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Area;

/// Past this many areas, the journal forgets all but the newest change.
const MOST_AREAS: usize = 4096;

#[derive(Clone, Debug)]
pub struct Journal {
    areas: Vec<Area>,
    /// Each version, oldest first, with the number of areas recorded up to it.
    versions: Vec<(u64, usize)>,
}

impl Journal {
    pub fn new() -> Self {
        Self { areas: Vec::new(), versions: vec![(next_version(), 0)] }
    }

    pub fn version(&self) -> u64 {
        self.versions[self.versions.len() - 1].0
    }

    pub fn record(&mut self, areas: impl Iterator<Item = Area>) {
        if self.areas.len().max(self.versions.len()) > MOST_AREAS {
            *self = Self { areas: Vec::new(), versions: vec![(self.version(), 0)] };
        }
        self.areas.extend(areas);
        self.versions.push((next_version(), self.areas.len()));
    }

    pub fn since(&self, version: u64) -> Option<&[Area]> {
        let index = self.versions.binary_search_by_key(&version, |entry| entry.0).ok()?;
        Some(&self.areas[self.versions[index].1..])
    }
}

/// Unique in the process, so that no version of one map is taken for a version of another.
fn next_version() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
