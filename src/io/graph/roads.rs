//! Roads for a graph that has only edges.

use std::collections::{HashMap, HashSet};

use petgraph::unionfind::UnionFind;

use crate::route::roads::RoadNetwork;

/// Gives each edge its `given` road, or else one from junction to junction. A name covers its whole road.
pub fn number_roads(network: &mut RoadNetwork, given: &[Option<u32>]) {
    let (neighbours, mut same) = (network.neighbours(), UnionFind::new(network.edges.len()));
    let mut first_at = HashMap::new();
    for (index, edge) in network.edges.iter().enumerate() {
        let passed = [edge.from, edge.to]
            .into_iter()
            .filter(|node| neighbours.get(node).is_some_and(|all| all.len() == 2));
        // Edges are of one road if they join the same two nodes, or meet where nothing branches off.
        for meeting in
            passed.map(|node| (node, node)).chain([(edge.from.min(edge.to), edge.from.max(edge.to))])
        {
            same.union(index, *first_at.entry(meeting).or_insert(index));
        }
    }
    let taken: HashSet<u32> = given.iter().flatten().copied().collect();
    let (mut unused, mut made) = ((1..).filter(|id| !taken.contains(id)), HashMap::new());
    let mut names = HashMap::new();
    for (index, edge) in network.edges.iter_mut().enumerate() {
        let own = || *made.entry(same.find_mut(index)).or_insert_with(|| unused.next().unwrap_or_default());
        edge.road = given[index].unwrap_or_else(own);
        if let Some(name) = &edge.name {
            names.entry(edge.road).or_insert_with(|| name.clone());
        }
    }
    for edge in network.edges.iter_mut().filter(|edge| edge.name.is_none()) {
        edge.name = names.get(&edge.road).cloned();
    }
}
