//! The benchmarks. Each has a folder with these files:
//!
//! - `kernel.rs` is our kernel. It stands alone, so that tests of the compiler can read it too.
//! - `mod.rs` is the workload: the sizes, the inputs, the launch, and a check of the result.
//! - `baseline.cu` is the CUDA baseline, the same algorithm in CUDA C++.
//! - `rayon.rs`, `opencl.cl` and `ispc.ispc` are the peers that `cpu` is timed against. They take the baseline's
//!   arguments. A kernel with barriers has no ISPC peer.
//!
//! To add a benchmark, make its folder, and list it in [`ALL`] and in `benches/rayon/lib.rs`.

mod attention;
mod bias_gelu;
mod black_scholes;
mod column_advection;
mod column_thomas;
mod convolution_2d;
mod fft_shared;
mod fused_broadcast;
mod graph_search;
mod hash_lookup;
mod heat_2d;
mod histogram;
mod lattice_boltzmann;
mod layer_norm;
mod lennard_jones;
mod mandelbrot;
mod matmul_naive;
mod matmul_tiled;
mod maxwell_3d;
mod nbody;
mod nearest_points;
mod particle_push;
mod prefix_scan;
mod quantised_matvec;
mod radix_scatter;
mod reduce_sum;
mod rotary_embedding;
mod saxpy;
mod sha256;
mod shallow_water;
mod softmax_rows;
mod softmax_simd;
mod sparse_lanes;
mod sparse_rows;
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
    benchmark!(attention),
    benchmark!(bias_gelu),
    benchmark!(black_scholes),
    benchmark!(column_advection),
    benchmark!(column_thomas),
    benchmark!(convolution_2d),
    benchmark!(fft_shared),
    benchmark!(fused_broadcast),
    benchmark!(graph_search),
    benchmark!(hash_lookup),
    benchmark!(heat_2d),
    benchmark!(histogram),
    benchmark!(lattice_boltzmann),
    benchmark!(layer_norm),
    benchmark!(lennard_jones),
    benchmark!(mandelbrot),
    benchmark!(matmul_naive),
    benchmark!(matmul_tiled),
    benchmark!(maxwell_3d),
    benchmark!(nbody),
    benchmark!(nearest_points),
    benchmark!(particle_push),
    benchmark!(prefix_scan),
    benchmark!(quantised_matvec),
    benchmark!(radix_scatter),
    benchmark!(reduce_sum),
    benchmark!(rotary_embedding),
    benchmark!(saxpy),
    benchmark!(sha256),
    benchmark!(shallow_water),
    benchmark!(softmax_rows),
    benchmark!(sparse_lanes),
    benchmark!(sparse_rows),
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
