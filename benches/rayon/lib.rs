//! Collects each benchmark's `rayon.rs` into a library, which `compare` builds for its own processor and loads.
//!
//! The peers keep our kernels' arithmetic and tiles. Where a kernel strides only so that a GPU's accesses
//! coalesce, its peer walks memory in order.

mod argument;

use std::array::from_fn;

use argument::{Argument, Bytes};

/// The number of elements in one task of a pointwise loop.
const PIECE: usize = 1 << 14;

/// The tile of a matrix whose corner is at `top` and `left`, with zeros past the matrix.
fn tile<const ROWS: usize, const COLUMNS: usize>(
    matrix: &[f32],
    columns: usize,
    (top, left): (usize, usize),
) -> [[f32; COLUMNS]; ROWS] {
    let mut tile = [[0.0; COLUMNS]; ROWS];
    for (to, row) in tile.iter_mut().zip(matrix[top * columns..].chunks(columns)) {
        match row[left..].first_chunk() {
            Some(whole) => *to = *whole,
            None => to[..columns - left].copy_from_slice(&row[left..]),
        }
    }
    tile
}

/// Folds `values` in 32 lanes, as a warp does, which lets the loop use vectors.
fn fold_in_lanes(
    values: &[f32],
    start: f32,
    term: impl Fn(f32) -> f32,
    fold: impl Fn(f32, f32) -> f32,
) -> f32 {
    let (whole, rest) = values.as_chunks::<32>();
    let step = |lanes: [f32; 32], values: &[f32; 32]| from_fn(|i| fold(lanes[i], term(values[i])));
    let lanes = whole.iter().fold([start; 32], step);
    lanes
        .into_iter()
        .chain(rest.iter().map(|&value| term(value)))
        .fold(start, &fold)
}

/// Mounts each benchmark's `rayon.rs`, and exports its function with the C calling convention.
macro_rules! export {
    ($($name:ident($($argument:ident),*);)*) => {
        #[path = "../kernels"]
        mod kernels {
            $(pub mod $name { pub mod rayon; })*
        }

        $(
            /// Runs a kernel.
            ///
            /// # Safety
            ///
            /// `arguments` lists the CUDA baseline's arguments, whose memory nothing else uses meanwhile.
            #[unsafe(no_mangle)]
            pub unsafe extern "C" fn $name(arguments: &[Bytes; [$(stringify!($argument)),*].len()]) {
                let [$($argument),*] = *arguments;
                // SAFETY: the caller passes arguments of the right types, and does not use them meanwhile.
                unsafe { kernels::$name::rayon::$name($(Argument::from_bytes($argument)),*) }
            }
        )*
    };
}

export! {
    attention(tokens, heads, scale, queries, keys, values, out);
    bias_gelu(n, columns, bias, x, y);
    black_scholes(n, market, spot, strike, years, call, put);
    column_advection(n, x, w, face_jacobian, cell_jacobian, y);
    column_thomas(columns, levels, lower, diagonal, upper, ratio, x);
    convolution_2d(width, height, weights, image, out);
    fft_shared(twiddles, signals, spectra);
    fused_broadcast(n, dz, rho, rho_e, u, v, pressure);
    graph_search(count, level, frontier, starts, edges, levels, is_next);
    hash_lookup(n, capacity, table, keys, answers);
    heat_2d(width, height, alpha, cells, next);
    histogram(n, words, counts);
    lattice_boltzmann(width, height, omega, old, new);
    layer_norm(rows, columns, gain, bias, x, y);
    lennard_jones(n, side, cutoff, atoms, counts, neighbours, forces);
    mandelbrot(width, height, corner, step, limit, times);
    matmul_naive(m, n, k, a, b, c);
    matmul_tiled(m, n, k, a, b, c);
    maxwell_3d(nx, ny, nz, gain, hx, hy, hz, ex, ey, ez);
    nbody(n, softening, bodies, acceleration);
    nearest_points(n, count, points, queries, nearest);
    particle_push(n, width, height, dt, field, particles);
    prefix_scan(x, sums, totals);
    quantised_matvec(rows, words, weights, scales, x, y);
    radix_scatter(shift, keys, offsets, sorted);
    reduce_sum(n, x, total);
    rotary_embedding(width, tokens, positions, frequencies, pairs);
    saxpy(n, a, x, y);
    sha256(n, messages, digests);
    shallow_water(width, height, ratio, h, hu, hv, new_h, new_hu, new_hv);
    softmax_rows(rows, columns, x, y);
    sparse_lanes(rows, starts, columns, values, x, y);
    sparse_rows(rows, starts, columns, values, x, y);
    spectral_laplacian(d, geometry, p, out);
    transpose(width, height, input, output);
}
