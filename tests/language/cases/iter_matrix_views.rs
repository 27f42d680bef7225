//! Nested arrays flattened, chunked and borrowed element by element.

pub fn case(x: u64) -> u64 {
    let mut grid: [[u16; 4]; 3] =
        core::array::from_fn(|r| core::array::from_fn(|c| (x >> (r * 16 + c)) as u16));
    let mut rows = grid.as_flattened_mut().chunks_exact_mut(5);
    for (row, bump) in (&mut rows).zip([1, 2]) {
        row.iter_mut()
            .rev()
            .skip(bump)
            .for_each(|v| *v = v.swap_bytes());
    }
    rows.into_remainder().reverse();
    let [top, _, bottom] = grid.each_mut();
    core::mem::swap(&mut top[1], &mut bottom[(x % 4) as usize]);
    let column = grid.each_ref().map(|row| row[2]);
    let (triples, _) = grid.as_flattened().as_chunks::<3>();
    let peak = triples.iter().map(|&[a, b, c]| a ^ b ^ c).max().unwrap();
    let groups = grid[0].chunk_by(|a, b| a <= b).count();
    column
        .iter()
        .chain([&peak])
        .fold(groups as u64, |h, &v| h.rotate_left(15) ^ v as u64)
}
