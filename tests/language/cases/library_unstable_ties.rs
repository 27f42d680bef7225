//! Long unstable sorts accept equal keys, and `chunk_by` finds its last group from the back.

pub fn case(x: u64) -> u64 {
    let seed = (x % 251) as u32;
    let mut found: [(u32, u32); 21] = core::array::from_fn(|id| (id as u32 * seed % 20, id as u32));
    found.sort_unstable_by_key(|&(distance, _)| distance);
    let mut window: [f32; 25] =
        core::array::from_fn(|i| ((i as f32 - 12.0) / (seed % 9 + 1) as f32).round());
    window.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap());
    let mut calls = 0;
    let groups = found.chunk_by(|a, b| {
        calls += 1;
        a.0 == b.0
    });
    let last = groups.last().map_or(0, <[_]>::len) as u64;
    let keys = found
        .iter()
        .map(|pair| pair.0.into())
        .chain(window.map(|sample| sample as i64));
    keys.fold(last << 8 | calls, |hash, key| {
        hash.wrapping_mul(33) ^ key as u64
    })
}
