//! Slices of zero-sized elements, and iterators that skip, take no time however long they are.

pub fn case(x: u64) -> u64 {
    let (mut first, mut second) = ([(); usize::MAX], [(); usize::MAX]);
    let len = usize::MAX - (x % 16) as usize;
    let (units, others) = (&mut first[..len], &mut second[..len]);
    let mut comparisons = 0;
    units.sort_by_key(|()| comparisons += 1);
    units.sort_unstable_by_key(|()| comparisons += 1);
    units.rotate_left(x as usize % len);
    units.copy_from_slice(others);
    units.clone_from_slice(others);
    units.swap_with_slice(others);
    let size = (x as usize).max(1);
    let counts = [
        comparisons,
        units.as_chunks::<3>().0.as_flattened().len(),
        units.chunks(size).last().map_or(0, <[()]>::len),
        units
            .rchunks(size)
            .nth(x as usize >> 1)
            .map_or(0, <[()]>::len),
        units.chunks_exact(size).remainder().len(),
        units.windows(size).len(),
        units.iter().skip(size).step_by(size).len(),
        units
            .iter()
            .enumerate()
            .nth(size - 1)
            .map_or(0, |pair| pair.0),
        (0..len).fuse().skip(size).next().unwrap_or(0),
        (0..u128::MAX)
            .step_by(size)
            .nth(3)
            .map_or(0, |n| (n >> 2) as usize),
        units.split(|()| true).size_hint().0,
    ];
    counts
        .iter()
        .fold(0, |hash, &count| hash.rotate_left(7) ^ count as u64)
}
