//! A plain loop needs no lanes, so this is the loop of `sparse_rows`.

pub use crate::kernels::sparse_rows::rayon::sparse_rows as sparse_lanes;
