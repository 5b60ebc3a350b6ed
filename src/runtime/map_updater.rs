//! The owner of the prepared map. It makes each change, and checks every plan that is out or about to go out.
//!
//! It never plans, so a change never waits behind a plan. It reports in order, and each new plan passes
//! through it, so none that was made before a change is published after it unchecked.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::host::Host;
use super::job::{Applied, Change, Job, JobDone, Mask, MaskKind, Report, Task};
use super::mission::Update;
use super::snapshot::{Snapshot, Version};
use crate::certify::Plan;
use crate::map::{Closure, OccupancyGrid};
use crate::perceive::Mapper;
use crate::planner::Planner;

/// The host's part of a change: its parameters and the files that they name.
pub trait Files<H: Host> {
    /// A planner for the first map.
    fn prepare(&self, grid: Arc<OccupancyGrid>) -> Result<Planner, String>;
    /// The closures that are in force now.
    fn closures(&mut self) -> &[Closure];
    /// Makes one of the host's own changes.
    fn apply(&mut self, edit: H::Edit, updater: &mut MapUpdater) -> H::Edited;
}

/// Does the coordinator's [`Job`]s, one at a time.
#[derive(Default)]
pub struct MapUpdater {
    /// `None` until there is a map.
    planner: Option<Planner>,
    /// The newest of each kind, for a planner that is made later.
    masks: Vec<Mask>,
    closures: Vec<Closure>,
    mapper: Mapper,
    /// As in [`Version`].
    rules: u64,
    /// The version against which the published plan was last checked.
    checked: Option<Version>,
}

impl MapUpdater {
    /// Does `job`, and checks the published plan against the outcome.
    pub fn run<H: Host>(&mut self, job: Job<H>, files: &mut impl Files<H>) -> JobDone<H> {
        let Job { task, now, has_mission, published } = job;
        if !has_mission {
            self.edit_layer(|planner| planner.expire_obstacles(now));
        }
        let report = self.perform(task, now, files);
        let closures = Some(files.closures()).filter(|&new| new != self.closures).map(<[_]>::to_vec);
        if let Some(closures) = &closures {
            self.edit_layer(|planner| planner.set_closures(closures));
            self.closures.clone_from(closures);
        }
        let has_changed = self.checked != self.version();
        let spoilt = published
            .zip(self.planner.as_mut())
            .filter(|_| has_changed)
            .and_then(|(plan, planner)| plan.check(planner).err());
        self.checked = self.version();
        let snapshot = self.planner.clone().zip(self.checked);
        let traffic = self.mapper.traffic(now);
        let snapshot = snapshot.map(|(planner, version)| Snapshot { planner, version, traffic });
        JobDone { report, spoilt, closures, snapshot }
    }

    /// The planner, once there is a map.
    pub fn planner(&self) -> Option<&Planner> {
        self.planner.as_ref()
    }

    /// Starts afresh on the planner that `prepare` makes, under the masks and closures that have arrived.
    /// If that fails or panics, nothing changes.
    pub fn set_planner(&mut self, prepare: impl FnOnce() -> Result<Planner, String>) -> Result<(), String> {
        let planner = catch_unwind(AssertUnwindSafe(prepare))
            .map_err(|_| "the planner has a bug, and could not prepare the map")??;
        self.rules = self.version().map_or(self.rules, |old| old.rules + 1);
        self.planner = Some(planner);
        let (masks, closures) = (self.masks.clone(), self.closures.clone());
        masks.into_iter().for_each(|mask| self.set_mask(mask));
        self.edit_layer(|planner| planner.set_closures(&closures));
        Ok(())
    }

    /// Makes a change that may be refused, if there is a map. A panic is one more reason.
    pub fn try_edit<E: Display>(
        &mut self,
        change: impl FnOnce(&mut Planner) -> Result<(), E>,
    ) -> Result<(), String> {
        let Some(planner) = &mut self.planner else { return Ok(()) };
        planner.guarded(change).map_err(|panic| panic.to_string())?.map_err(|error| error.to_string())
    }

    /// Changes a layer, if there is a map. After a panic, which logs itself, the map is prepared with that
    /// layer in it.
    pub fn edit_layer(&mut self, change: impl FnOnce(&mut Planner)) {
        drop(self.planner.as_mut().map(|planner| planner.guarded(change)));
    }

    /// Has every plan made again, after a change that the certifier cannot judge, such as a speed limit's.
    pub fn outdate_plans(&mut self) {
        self.rules += 1;
    }

    fn version(&self) -> Option<Version> {
        let map = self.planner.as_ref()?.map();
        Some(Version { map: map.version(), rules: self.rules + map.layers().traffic_version })
    }

    fn perform<H: Host>(&mut self, task: Task<H>, now: f64, files: &mut impl Files<H>) -> Report<H> {
        match task {
            Task::Apply(Change::Map(grid)) => {
                let (frame, grid) = (*grid.frame(), Arc::new(grid));
                let verdict = match self.planner {
                    Some(_) => self.try_edit(|planner| planner.set_map(grid)),
                    None => self.set_planner(|| files.prepare(grid)),
                };
                Report::Applied(Applied::Map(verdict.map(|()| frame)))
            }
            Task::Apply(Change::Mask(mask)) => {
                let kind = MaskKind::from(&mask);
                self.set_mask(mask);
                Report::Applied(Applied::Mask(kind))
            }
            Task::Apply(Change::Sweep(sweep)) => {
                let Self { planner: Some(planner), mapper, .. } = self else { return Report::Nothing };
                drop(planner.guarded(|planner| mapper.observe(planner, sweep, now)));
                let (tracks, resolution) = (mapper.traffic(now).moving, planner.grid().frame().resolution());
                Report::Applied(Applied::Sweep {
                    tracks,
                    obstacles: planner.obstacles().collect(),
                    resolution,
                })
            }
            Task::Apply(Change::Edit(edit)) => Report::Applied(Applied::Edit(files.apply(edit, self))),
            Task::Patch(patches) => {
                Report::Applied(Applied::Patches(self.try_edit(|planner| patches.apply(planner))))
            }
            Task::CheckAnswer(draft) => {
                let plan = draft.answer.outcome.as_ref();
                let is_outdated = plan.is_ok_and(|plan| !self.still_holds(plan, draft.made_on));
                Report::AnswerChecked { draft, is_outdated }
            }
            Task::CheckMissionStep(done) => {
                if let Some(expiry) = &done.expiry {
                    self.edit_layer(|planner| planner.apply_expiry(expiry));
                }
                let is_outdated = match &done.update {
                    Ok(Update::Planned(plan)) => !self.still_holds(plan, done.made_on),
                    _ => false,
                };
                Report::MissionStepChecked { done, is_outdated }
            }
            Task::Barrier(barrier) => Report::Passed(barrier),
        }
    }

    fn set_mask(&mut self, mask: Mask) {
        self.masks.retain(|older| MaskKind::from(older) != MaskKind::from(&mask));
        self.masks.push(mask.clone());
        self.edit_layer(|planner| match mask {
            Mask::Keepout(grid) => planner.set_keepout(grid),
            Mask::Speed(mask) => planner.set_speed_mask(mask),
        });
    }

    /// Whether `plan` may be published now. Under other rules it may not, since the certifier knows nothing
    /// of speed limits or lanes.
    fn still_holds(&mut self, plan: &Plan, made_on: Version) -> bool {
        self.version().zip(self.planner.as_mut()).is_some_and(|(current, planner)| {
            made_on == current
                || made_on.rules == current.rules
                    && planner.guarded(|planner| planner.still_safe(plan)) == Ok(true)
        })
    }
}
