//! What a small change to a large map costs, against preparing the map again.

use std::sync::Arc;

use anyhow::Result;
use clearway::map::{Closure, OccupancyGrid};
use clearway::{Planner, Point};
use fastrand::Rng;

use crate::site::{Pallet, Site, open_place};
use crate::{mean, print_header, timed};

const PLACES: usize = 200;
const REPEATS: usize = 5;

pub fn print(site: &Site) -> Result<()> {
    let (mut planner, mut rng) = (site.planner()?, Rng::with_seed(1));
    let [mut rebuilt, mut republished, mut put, mut taken, mut shut, mut opened] = [const { Vec::new() }; 6];
    for _ in 0..REPEATS {
        let (grid, config) = (planner.grid().clone(), planner.config().clone());
        timed(&mut rebuilt, || Planner::new(grid, config))?;
        let copy = Arc::new(OccupancyGrid::clone(planner.grid()));
        timed(&mut republished, || planner.set_map(copy))?;
    }
    for _ in 0..PLACES {
        let centre = open_place(&planner, &mut rng)?;
        let pallet = Pallet::new(planner.grid(), centre, 1.0);
        timed(&mut put, || pallet.put(&mut planner))?;
        timed(&mut taken, || pallet.take(&mut planner))?;
        let closures = [square_metre(centre)];
        timed(&mut shut, || planner.set_closures(&closures));
        timed(&mut opened, || planner.set_closures(&[]));
    }

    print_header("Changes to the map", &["Change", "Mean ms", "Worst ms", "Mean, as a share of a rebuild"]);
    let rebuild = rebuilt.iter().copied().fold(f64::INFINITY, f64::min);
    println!("| Full rebuild, quickest of {REPEATS} | {rebuild:.2} | | 1 |");
    for (name, times) in [
        ("1 m² obstacle appears", put),
        ("It goes", taken),
        ("1 m² closure is added", shut),
        ("It is removed", opened),
        ("The same map is sent again", republished),
    ] {
        let (mean, worst) = (mean(times.iter().copied()), times.into_iter().fold(0.0, f64::max));
        println!("| {name} | {mean:.2} | {worst:.2} | 1/{:.0} |", rebuild / mean);
    }
    Ok(())
}

fn square_metre(at: Point) -> Closure {
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
    let polygon = corners.map(|(dx, dy)| Point::new(at.x + dx, at.y + dy)).into();
    Closure { name: "spill".into(), polygon, ..Closure::default() }
}
