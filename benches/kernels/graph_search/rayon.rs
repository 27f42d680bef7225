//! The algorithm of `kernel.rs`, written with rayon.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

pub fn graph_search(
    _count: usize,
    level: u32,
    frontier: &[u32],
    starts: &[u32],
    edges: &[u32],
    levels: &[AtomicU32],
    is_next: &[AtomicU32],
) {
    frontier.par_iter().for_each(|&vertex| {
        let vertex = vertex as usize;
        for &neighbour in &edges[starts[vertex] as usize..starts[vertex + 1] as usize] {
            if levels[neighbour as usize].fetch_min(level, Relaxed) > level {
                is_next[neighbour as usize].store(1, Relaxed);
            }
        }
    });
}
