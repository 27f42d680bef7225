//! Every family of chunks cuts the same pieces as std's, from either end.

fn digest<'a>(
    mut pieces: impl DoubleEndedIterator<Item = &'a [u8]> + ExactSizeIterator,
    skip: usize,
) -> u64 {
    let one = |h: u64, piece: &[u8]| {
        piece.iter().fold(h.wrapping_mul(7) + 1, |h, &b| {
            h.rotate_left(5) >> 3 ^ u64::from(b)
        })
    };
    let start = one(
        pieces.len() as u64,
        pieces.nth_back(skip).unwrap_or_default(),
    );
    pieces.fold(start, |h, piece| one(h >> 3, piece))
}

pub fn case(x: u64) -> u64 {
    let mut bytes = x.wrapping_mul(0x0123_4567_89ab_cdef).to_le_bytes();
    let (len, size, skip) = (
        (x % 9) as usize,
        1 + (x / 9 % 4) as usize,
        (x / 36 % 3) as usize,
    );
    let data = &mut bytes[..len];
    data.rchunks_mut(size).for_each(|piece| piece[0] ^= 1);
    data.chunks_exact_mut(size).into_remainder().fill(9);
    data.as_chunks_mut::<3>()
        .0
        .iter_mut()
        .for_each(|piece| piece.reverse());
    let (front, pairs) = data.as_rchunks::<2>();
    let ends = [
        front,
        pairs.as_flattened(),
        data.rchunks_exact(size).remainder(),
    ];
    let values = [
        digest(data.chunks(size), skip),
        digest(data.rchunks(size), skip),
        digest(data.chunks_exact(size), skip) ^ digest(data.rchunks_exact(size), skip) << 1,
        digest(data.windows(size).step_by(2), skip),
        digest(data.array_windows::<3>().map(|w| &w[1..]), skip),
        digest(ends.into_iter(), 0),
    ];
    values.iter().fold(0, |h, v| h.wrapping_mul(1_000_003) ^ v)
}
