//! Kernels that call `num_enum`.

use num_enum::{IntoPrimitive, TryFromPrimitive};

#[derive(IntoPrimitive, TryFromPrimitive)]
#[repr(u8)]
enum Opcode {
    Add = 1,
    #[num_enum(alternatives = [3, 4])]
    Multiply = 2,
    Halt = 7,
}

fn decode(x: u64) -> u64 {
    match Opcode::try_from(x as u8 % 8) {
        Ok(opcode) => u64::from(u8::from(opcode)),
        Err(error) => 100 + u64::from(error.number),
    }
}

kernel_crates::agree!(decode);
