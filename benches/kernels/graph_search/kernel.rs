//! One level of a breadth-first search, one thread for each vertex of the frontier.
//! The thread that first reaches a vertex marks it for the next frontier.

use kernel_rt::prelude::*;

#[kernel(always_inline, fma)]
pub fn graph_search(
    level: u32,
    frontier: &[u32],
    starts: &[u32],
    edges: &[u32],
    levels: &[Slot<u32>],
    is_next: &[Slot<u32>],
) {
    let vertex = frontier[index()] as usize;
    for &neighbour in &edges[starts[vertex] as usize..starts[vertex + 1] as usize] {
        if levels[neighbour as usize].fetch_min(level) > level {
            is_next[neighbour as usize].set(1);
        }
    }
}
