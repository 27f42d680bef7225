//! Kernels that call `bitflags`.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    struct Sides: u8 {
        const LEFT = 1;
        const RIGHT = 2;
        const TOP = 4;
        const ACROSS = Self::LEFT.bits() | Self::RIGHT.bits();
    }
}

fn operators(x: u64) -> u64 {
    let sides = Sides::from_bits_truncate(x as u8) ^ Sides::TOP;
    (!sides).bits() as u64
        + 16 * sides.contains(Sides::ACROSS) as u64
        + 32 * (sides == Sides::LEFT) as u64
}

fn iteration(x: u64) -> u64 {
    Sides::from_bits_retain(x as u8)
        .iter()
        .map(|side| side.bits() as u64 * 3)
        .sum()
}

kernel_crates::agree!(operators, iteration);
