//! The processors that native code is made for.

use crate::target::llvm::{Architecture, Builder, FunctionValue};
use crate::target::lower::Dialect;

/// A family of processors.
pub struct Host {
    pub architecture: Architecture<'static>,
    /// The first runs on every processor of the family, and each is better than the one before.
    pub instruction_sets: &'static [InstructionSet],
}

/// The instructions that one variant of a kernel uses.
pub struct InstructionSet {
    pub name: &'static str,
    /// As `is_x86_feature_detected!` names them.
    pub requires: &'static [&'static str],
    /// As LLVM names them.
    features: &'static str,
    pub dialect: Dialect,
    /// Set if the fast tier uses it.
    pub vectors: Option<Vectors>,
}

/// The vectors of an instruction set.
#[derive(Clone, Copy)]
pub struct Vectors {
    /// The size of a register.
    pub bytes: u32,
    pub masks: Masks,
}

/// What an instruction set can do to some lanes of a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Masks {
    None,
    /// It loads, stores and gathers 4- and 8-byte elements under a mask that is a vector.
    InVectors,
    /// It does those and more under a mask with a bit for each lane.
    InBits,
}

const SSE2: InstructionSet = InstructionSet {
    name: "sse2",
    requires: &[],
    features: "+sse2",
    dialect: Dialect::PlainCpu,
    vectors: None,
};

const AVX2: InstructionSet = InstructionSet {
    name: "avx2",
    requires: &["avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt"],
    features: "+avx2,+fma,+bmi,+bmi2,+lzcnt,+popcnt,+fast-gather",
    dialect: Dialect::FusingCpu,
    vectors: Some(Vectors {
        bytes: 32,
        masks: Masks::InVectors,
    }),
};

const AVX512: InstructionSet = InstructionSet {
    name: "avx512",
    requires: &[
        "avx512f", "avx512vl", "avx512bw", "avx512dq", "avx512cd", "avx2", "fma", "bmi1", "bmi2",
        "lzcnt", "popcnt",
    ],
    features: "+avx512f,+avx512vl,+avx512bw,+avx512dq,+avx512cd,+fma,+bmi,+bmi2,+lzcnt,+popcnt",
    vectors: Some(Vectors {
        bytes: 64,
        masks: Masks::InBits,
    }),
    ..AVX2
};

const ARM64: InstructionSet = InstructionSet {
    name: "arm64",
    requires: &[],
    features: "+neon",
    dialect: Dialect::FusingCpu,
    vectors: None,
};

const NEON: InstructionSet = InstructionSet {
    name: "neon",
    vectors: Some(Vectors {
        bytes: 16,
        masks: Masks::None,
    }),
    ..ARM64
};

impl Host {
    /// The assembly is for ELF, with 64-bit pointers.
    pub fn find(triple: &str) -> Option<Host> {
        let is_linux = triple.contains("-linux") && !triple.ends_with("32");
        let (triple, processor, instruction_sets): (_, _, &[_]) = match triple.split('-').next() {
            Some("x86_64") => ("x86_64-unknown-linux-gnu", "x86-64", &[SSE2, AVX2, AVX512]),
            // Android keeps `x18` for itself.
            Some("aarch64") if !triple.contains("android") => {
                ("aarch64-unknown-linux-gnu", "generic", &[ARM64, NEON])
            }
            _ => return None,
        };
        is_linux.then_some(Host {
            architecture: Architecture {
                triple,
                processor,
                features: "",
            },
            instruction_sets,
        })
    }
}

impl InstructionSet {
    /// Makes a function use these instructions, probe its stack and report its frame.
    pub fn prepare<'c>(&self, b: &Builder<'c>, function: FunctionValue<'c>) {
        b.option(function, "target-features", self.features);
        b.option(function, "tune-cpu", "generic");
        b.option(function, "probe-stack", "inline-asm");
        b.option(function, "warn-stack-size", "0");
    }
}
