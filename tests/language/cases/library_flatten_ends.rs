//! `flatten` and `flat_map` meet in the middle, skip, and report sizes as on the host.

pub fn case(x: u64) -> u64 {
    let grid = [x as u16, (x >> 16) as u16, (x >> 32) as u16].map(u16::to_le_bytes);
    let mut flat = grid.iter().flatten();
    let mut h = u64::from(*flat.nth(x as usize % 4).unwrap());
    h = h * 256 + u64::from(*flat.next_back().unwrap());
    h = h * 8 + flat.size_hint().0 as u64;
    h = h * 8 + flat.count() as u64;
    let mut ragged = (0..4).flat_map(|i| 0..x >> (2 * i) & 3);
    for iteration in 0..7 {
        let item = if x >> (8 + iteration) & 1 == 0 {
            ragged.next()
        } else {
            ragged.next_back()
        };
        h = h * 4 + item.unwrap_or(3);
    }
    let present = [x.checked_sub(9), x.checked_mul(4)].into_iter().flatten();
    h = h * 4 + present.size_hint().1.unwrap_or(3) as u64;
    h ^ present.last().unwrap_or(5) << 40 ^ ragged.clone().sum::<u64>()
}
