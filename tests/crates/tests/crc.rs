//! Kernels that call `crc`.

use crc::{CRC_16_IBM_SDLC, CRC_32_ISCSI, Crc};

const CASTAGNOLI: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);
static X25: Crc<u16> = Crc::<u16>::new(&CRC_16_IBM_SDLC);

fn checksums(x: u64) -> u64 {
    let mut digest = X25.digest();
    digest.update(b"head");
    digest.update(&x.to_be_bytes());
    u64::from(CASTAGNOLI.checksum(&x.to_le_bytes())) << 16 | u64::from(digest.finalize())
}

kernel_crates::agree!(checksums);
