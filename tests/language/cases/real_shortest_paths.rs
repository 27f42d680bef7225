//! Dijkstra's algorithm on a small dense graph.

const NODES: usize = 6;

pub fn case(x: u64) -> u64 {
    let edge = |from: usize, to: usize| match x.rotate_right((from * 11 + to * 3) as _) & 7 {
        0 if to != from + 1 => None,
        w => Some(w as u16 + 1),
    };
    let mut distance = [None::<u16>; NODES];
    let mut done = [false; NODES];
    distance[0] = Some(0);
    while let Some((d, node)) = distance
        .iter()
        .zip(0..)
        .filter_map(|(d, i)| Some(((*d)?, i)))
        .filter(|&(_, i): &(_, usize)| !done[i])
        .min()
    {
        done[node] = true;
        for (to, best) in distance.iter_mut().enumerate() {
            if let Some(w) = edge(node, to)
                && best.is_none_or(|b| d + w < b)
            {
                *best = Some(d + w);
            }
        }
    }
    distance
        .iter()
        .fold(0, |h, d| h << 8 | d.unwrap_or(255) as u64)
}
