//! Slices split at separators and between groups, with empty pieces where std has them.

fn digest<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> u64 {
    pieces.fold(1, |h, piece| {
        h.wrapping_mul(1031) ^ (piece.len() as u64) << 4 ^ piece.first().map_or(7, |&b| b.into())
    })
}

pub fn case(x: u64) -> u64 {
    let mut digits: [u8; 9] = core::array::from_fn(|i| (x >> (2 * i) & 3) as u8);
    let data = &mut digits[..(x % 10) as usize];
    data.split_mut(|&d| d == 1).for_each(<[u8]>::reverse);
    let zero = |d: &u8| *d == 0;
    let mut rest = &data[..];
    let ends =
        [rest.split_off_first(), rest.split_off_last()].map(|end| end.map_or(5, |&d| u64::from(d)));
    let values = [
        digest(data.split(zero)),
        digest(data.rsplit(zero)),
        digest(data.split_inclusive(zero)),
        digest(data.split_inclusive(zero).rev()),
        digest(data.splitn(3, zero)),
        digest(data.rsplitn(2, zero)),
        digest(data.chunk_by(|a, b| a <= b)),
        digest(data.chunk_by(u8::eq).rev()),
        digest(
            data.strip_prefix(&[1])
                .into_iter()
                .chain(data.split_last_chunk::<2>().map(|p| p.0)),
        ),
        data.ends_with(&[0, 0]).into(),
        ends[0] * 8 + ends[1],
    ];
    values.iter().fold(0, |h, v| h.wrapping_mul(1_000_003) ^ v)
}
