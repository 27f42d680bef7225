//! Static counts over a kernel's PTX.

use kernel_rt::Image;

/// How many instructions of `image` have an opcode that starts with `prefix`.
pub fn count_opcodes(image: &Image, prefix: &str) -> usize {
    let opcodes = image
        .ptx()
        .lines()
        .filter_map(|line| line.split_whitespace().find(|word| !word.starts_with('@')));
    opcodes.filter(|opcode| opcode.starts_with(prefix)).count()
}
