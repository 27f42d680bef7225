//! Kernels that call `zerocopy`.

use zerocopy::byteorder::big_endian::{U16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

#[derive(FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
struct Header {
    port: U16,
    flags: [u8; 2],
    length: U32,
}

fn headers(x: u64) -> u64 {
    let bytes = x.to_le_bytes();
    let mut copy = Header::read_from_bytes(&bytes).unwrap();
    copy.length.set(u32::from(
        Header::ref_from_bytes(&bytes).unwrap().port.get(),
    ));
    u64::from_le_bytes(copy.as_bytes().try_into().unwrap())
}

kernel_crates::agree!(headers);
