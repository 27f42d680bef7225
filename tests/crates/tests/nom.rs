//! Kernels that call `nom`.

use nom::bytes::complete::{tag, take};
use nom::number::complete::{be_u16, le_u8};
use nom::{IResult, Parser, branch::alt, combinator::map, sequence::preceded};

fn record(input: &[u8]) -> IResult<&[u8], u64> {
    let long = map(preceded(tag(&[1u8][..]), (be_u16, le_u8)), |(a, b)| {
        u64::from(a) * u64::from(b)
    });
    alt((long, map(take(3usize), |bytes: &[u8]| u64::from(bytes[2])))).parse(input)
}

fn records(x: u64) -> u64 {
    let bytes = (x & !0xfe).to_le_bytes();
    record(&bytes[..(x >> 8) as usize % 9]).map_or(9999, |(rest, value)| value + rest.len() as u64)
}

/// Each is an `impl Parser` whose input type is inferred late.
fn numbers(x: u64) -> u64 {
    let bytes = x.to_le_bytes();
    let parsed: IResult<_, _> = (nom::number::be_i16(), nom::number::le_i24()).parse(&bytes[..]);
    parsed.map_or(0, |(_, (a, b))| (i32::from(a) ^ b) as u64)
}

kernel_crates::agree!(records, numbers);
