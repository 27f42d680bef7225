//! Describes the host architectures, and the instruction sets that each gets a variant for.

use super::miscompiles;
use crate::target::llvm::{Architecture, AtomicScope, AttributeLoc, Builder, FunctionValue};
use crate::target::lower::{Fusion, LoweringInfo, PanicStrategy};

/// A host architecture, such as x86-64.
pub struct Host {
    pub architecture: Architecture<'static>,
    /// The first runs on every processor of the architecture, and each is better than the one
    /// before.
    pub instruction_sets: &'static [InstructionSet],
}

/// The instructions that one variant of a kernel uses.
pub struct InstructionSet {
    pub name: &'static str,
    /// The features that the runtime must detect, as `is_x86_feature_detected!` names them.
    pub requires: &'static [&'static str],
    /// The same features, as LLVM names them.
    features: &'static str,
    pub lowering: &'static LoweringInfo,
    /// Set if the vector tier can use this instruction set.
    pub vectors: Option<Vectors>,
}

/// The vector registers of an instruction set.
#[derive(Clone, Copy)]
pub struct Vectors {
    /// The size of a register.
    pub bytes: u32,
    pub masks: Masks,
}

/// Which masked operations an instruction set has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Masks {
    None,
    /// Like AVX2, it loads, stores and gathers 4- and 8-byte elements under a mask in a vector
    /// register.
    InVectors,
    /// Like AVX-512, it has mask registers with a bit for each lane, which work for every element
    /// size.
    InBits,
}

const WITHOUT_FMA: LoweringInfo = LoweringInfo {
    panics: PanicStrategy::ReturnFlag,
    atomic_scope: AtomicScope::System,
    fusion: Fusion::Never,
    approximates_f32: false,
    vectorises_conditional_accesses: false,
    custom: |_, _, _, _| None,
};

const WITH_FMA: LoweringInfo = LoweringInfo {
    fusion: Fusion::InLowering,
    vectorises_conditional_accesses: true,
    ..WITHOUT_FMA
};

const SSE2: InstructionSet = InstructionSet {
    name: "sse2",
    requires: &[],
    features: "+sse2",
    lowering: &WITHOUT_FMA,
    vectors: None,
};

const AVX2: InstructionSet = InstructionSet {
    name: "avx2",
    requires: &["avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt"],
    features: "+avx2,+fma,+bmi,+bmi2,+lzcnt,+popcnt,+fast-gather",
    lowering: &WITH_FMA,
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
    lowering: &WITH_FMA,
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

const X86_64: Host = Host {
    architecture: Architecture {
        triple: "x86_64-unknown-linux-gnu",
        processor: "x86-64",
        features: "",
        avoid_miscompiles: miscompiles::avoid_on_x86,
    },
    instruction_sets: &[SSE2, AVX2, AVX512],
};

const AARCH64: Host = Host {
    architecture: Architecture {
        triple: "aarch64-unknown-linux-gnu",
        processor: "generic",
        features: "",
        avoid_miscompiles: |_| {},
    },
    instruction_sets: &[ARM64, NEON],
};

impl Host {
    /// Finds the architecture of a target triple, if it uses ELF and 64-bit pointers as our
    /// assembly does.
    pub fn find(triple: &str) -> Option<Host> {
        let is_linux = triple.contains("-linux") && !triple.ends_with("32");
        match triple.split('-').next().filter(|_| is_linux) {
            Some("x86_64") => Some(X86_64),
            // Android reserves the register `x18`.
            Some("aarch64") if !triple.contains("android") => Some(AARCH64),
            _ => None,
        }
    }
}

impl InstructionSet {
    /// Makes a function use these instructions, probe its stack, and report the size of its frame.
    pub fn prepare<'c>(&self, b: &Builder<'c>, function: FunctionValue<'c>) {
        b.option(function, "target-features", self.features);
        b.option(function, "tune-cpu", "generic");
        // Unless the frame is aligned, spilled registers straddle cache lines.
        if let Some(vectors) = self.vectors.filter(|vectors| vectors.bytes > 16) {
            b.attribute(
                function,
                AttributeLoc::Function,
                "alignstack",
                vectors.bytes.into(),
            );
        }
        b.option(function, "probe-stack", "inline-asm");
        b.option(function, "warn-stack-size", "0");
    }
}
