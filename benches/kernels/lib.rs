//! The benchmarks. Each has a folder with these files:
//!
//! - `kernel.rs` is our kernel. It stands alone, so that tests of the compiler can read it too.
//! - `mod.rs` is the workload: the sizes, the inputs, the launch, and a check of the result.
//! - `baseline.cu` is the CUDA baseline, the same algorithm in CUDA C++.
//! - `rayon.rs`, `opencl.cl` and `ispc.ispc` are the peers that `cpu` is timed against. They take the baseline's
//!   arguments. A kernel with barriers has no ISPC peer.
//!
//! To add a benchmark, make its folder, and list it in [`ALL`] and in `benches/rayon/lib.rs`.

mod black_scholes;
mod column_advection;
mod column_thomas;
mod fused_broadcast;
mod heat_2d;
mod histogram;
mod mandelbrot;
mod matmul_naive;
mod matmul_tiled;
mod nbody;
mod reduce_sum;
mod saxpy;
mod softmax_rows;
mod softmax_simd;
mod spectral_laplacian;
mod support;
pub mod tendency;
mod tensor_matmul;
mod transpose;

use std::path::{Path, PathBuf};

pub use support::{Loaded, RawArgument, Recording, Role, Size, Workload};

/// Whether the kernels were compiled with debug assertions, which would make any measurement of them meaningless.
pub const HAS_DEBUG_ASSERTIONS: bool = cfg!(debug_assertions);

/// A kernel of ours, with what it is measured on and against.
#[derive(Clone, Copy)]
pub struct Benchmark {
    pub name: &'static str,
    pub baseline: Baseline,
    pub workload: fn(Size) -> Workload,
    /// An extra measures the kernel of an example. It has no CPU peers, and stays out of the means and the targets.
    pub is_extra: bool,
}

/// A kernel in CUDA C++. Its source is embedded, because the GPU check runs without a checkout.
#[derive(Clone, Copy, Hash)]
pub struct Baseline {
    pub source: &'static str,
    /// The name of its function, which is also that of its folder.
    pub entry: &'static str,
    /// The oldest architecture that it compiles for.
    pub min_arch: u32,
}

macro_rules! benchmark {
    ($name:ident) => {
        benchmark!($name, baseline: $name, min_arch: 75, is_extra: false)
    };
    ($name:ident, baseline: $baseline:ident, min_arch: $min_arch:literal, is_extra: $is_extra:literal) => {
        Benchmark {
            name: stringify!($name),
            baseline: Baseline {
                source: include_str!(concat!(stringify!($baseline), "/baseline.cu")),
                entry: stringify!($baseline),
                min_arch: $min_arch,
            },
            workload: $name::workload,
            is_extra: $is_extra,
        }
    };
}

/// Every benchmark, in the order of the tables.
pub const ALL: &[Benchmark] = &[
    benchmark!(black_scholes),
    benchmark!(column_advection),
    benchmark!(column_thomas),
    benchmark!(fused_broadcast),
    benchmark!(heat_2d),
    benchmark!(histogram),
    benchmark!(mandelbrot),
    benchmark!(matmul_naive),
    benchmark!(matmul_tiled),
    benchmark!(nbody),
    benchmark!(reduce_sum),
    benchmark!(saxpy),
    benchmark!(softmax_rows),
    benchmark!(spectral_laplacian),
    benchmark!(transpose),
    benchmark!(softmax_simd, baseline: softmax_rows, min_arch: 75, is_extra: true),
    benchmark!(tensor_matmul, baseline: tensor_matmul, min_arch: 80, is_extra: true),
];

/// The path of `file` in one of this package's folders, in the checkout that it was built from.
pub fn source(folder: &str, file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(folder)
        .join(file)
}
