//! A random graph, half of which has been visited, checked by following the frontier's edges in order.

mod kernel;

use self::kernel::graph_search;
use crate::support::*;

const UNVISITED: u32 = u32::MAX;

pub fn workload(size: Size) -> Workload {
    let (vertices, level) = (size.pick(1201, 1 << 15, 1 << 19, 1 << 22), 2);
    let Pattern { starts, columns } = Pattern::random(vertices, 2..14);
    let mut levels = random_below(1, vertices, 2 * level);
    levels
        .iter_mut()
        .filter(|own| **own >= level)
        .for_each(|own| *own = UNVISITED);
    let frontier =
        Vec::from_iter((0..vertices as u32).filter(|&vertex| levels[vertex as usize] == level - 1));
    let count = frontier.len();
    let followed: usize = frontier
        .iter()
        .map(|&vertex| row_entries(&starts, vertex as usize).len())
        .sum();
    Workload {
        arguments: vec![
            int(count),
            value(level),
            input(&frontier),
            input(&starts),
            input(&columns),
            updated(&levels),
            updated(&vec![0u32; vertices]),
        ],
        tiling: line(count),
        bytes_moved: 8 * count + 4 * followed,
        agreement: Agreement::Exact,
        launch: launch(move |device, [frontier, starts, edges, levels, is_next]| {
            graph_search::launch(
                device,
                count,
                level,
                frontier.get(),
                starts.get(),
                edges.get(),
                levels.get(),
                is_next.get(),
            )
        }),
        verify: verify(move |[frontier, starts, edges, levels, is_next]| {
            let mut want = levels.before.clone();
            for &vertex in &frontier.before {
                for &neighbour in &edges.before[row_entries(&starts.before, vertex as usize)] {
                    if want[neighbour as usize] == UNVISITED {
                        want[neighbour as usize] = level;
                    }
                }
            }
            assert_eq!(levels.after, want);
            assert_eq!(
                is_next.after,
                Vec::from_iter(want.iter().map(|&own| u32::from(own == level)))
            );
        }),
    }
}
