//! Sorting, rotating, splitting and searching slices in place.

pub fn case(x: u64) -> u64 {
    let mut bytes = x.to_le_bytes();
    bytes[1..].rotate_right((x % 7) as usize);
    bytes.copy_within(..2, 5);
    let scrambled = u64::from_ne_bytes(bytes);
    bytes.sort_unstable_by_key(|&b| core::cmp::Reverse(b));
    bytes.reverse();
    let small = bytes.partition_point(|&b| b < 100);
    let (left, right) = bytes.split_at_mut(4);
    left[..2].swap_with_slice(&mut right[2..]);
    if let Some((pair, rest)) = bytes.split_first_chunk_mut::<2>() {
        rest[3..].fill(pair[0] ^ pair[1]);
    }
    let runs = bytes
        .split(|&b| b % 4 == 0)
        .filter(|run| !run.is_empty())
        .count();
    let tail = bytes.rchunks(3).last().map_or(0, <[u8]>::len);
    let facts = small | runs << 4 | tail << 8 | (bytes.is_sorted() as usize) << 12;
    scrambled ^ u64::from_be_bytes(bytes).rotate_left(3) ^ facts as u64
}
