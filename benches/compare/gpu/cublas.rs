//! cuBLAS as a peer of the tensor-core matrix product.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::null_mut;

use anyhow::{Result, bail, ensure};
use bench_kernels::{Loaded, RawArgument};
use cuda_driver::{Handle, succeeds};
use kernel_rt::RawHandles;
use libloading::Library;

use crate::baseline::output;
use crate::timing::Implementation;

type Create = unsafe extern "system" fn(*mut Handle) -> u32;
type SetStream = unsafe extern "system" fn(Handle, Handle) -> u32;
#[rustfmt::skip]
type GemmEx = unsafe extern "system" fn(
    Handle, i32, i32, i32, i32, i32,
    &f32, u64, i32, i32, u64, i32, i32,
    &f32, u64, i32, i32, i32, i32,
) -> u32;

const NOT_TRANSPOSED: i32 = 0;
const REAL_32F: i32 = 0;
const REAL_16F: i32 = 2;
const COMPUTE_32F: i32 = 68;
const DEFAULT_ALGORITHM: i32 = -1;

/// Looks on the loader's path, in the toolkit, and in the Python packages that PyTorch brings.
fn find() -> Option<Library> {
    let load = |folder: PathBuf| {
        // SAFETY: loading cuBLAS has no preconditions.
        let load = |name| unsafe { Library::new(folder.join(name)) }.ok();
        ["libcublas.so.13", "libcublas.so.12"]
            .into_iter()
            .find_map(load)
    };
    let in_python = || {
        let script = "import nvidia; print(*nvidia.__path__, sep='\\n')";
        let packages = output(Command::new("python3").args(["-c", script])).ok()?;
        let folders = |package| ["cu13/lib", "cublas/lib"].map(|lib| Path::new(package).join(lib));
        packages.lines().flat_map(folders).find_map(load)
    };
    let folders = ["", "/usr/local/cuda/lib64"].map(PathBuf::from);
    folders.into_iter().find_map(load).or_else(in_python)
}

pub struct Cublas {
    handle: Handle,
    gemm: GemmEx,
}

impl Cublas {
    /// `None` if it is not installed.
    pub fn open(handles: RawHandles) -> Result<Option<Cublas>> {
        let Some(library) = find() else {
            return Ok(None);
        };
        let (library, mut handle) = (Box::leak(Box::new(library)), null_mut());
        // SAFETY: the types are those of `cublas_api.h`, and the library stays loaded.
        unsafe {
            succeeds(
                "cublasCreate",
                library.get::<Create>(b"cublasCreate_v2")?(&mut handle),
            )?;
            succeeds(
                "cublasSetStream",
                library.get::<SetStream>(b"cublasSetStream_v2")?(handle, handles.stream),
            )?;
            Ok(Some(Cublas {
                handle,
                gemm: *library.get(b"cublasGemmEx")?,
            }))
        }
    }

    /// The product of the matrices of `tensor_matmul`.
    pub fn implementation<'a>(&'a self, loaded: &Loaded<'a>) -> Result<Implementation<'a>> {
        use RawArgument::{Buffer, Value};
        let [
            Value(m),
            Value(n),
            Value(k),
            Buffer { address: a, .. },
            Buffer { address: b, .. },
            Buffer { address: c, .. },
        ] = loaded.arguments()[..]
        else {
            bail!("these are not the arguments of a matrix product");
        };
        let [m, n, k]: [i32; 3] = [m, n, k].map(bytemuck::pod_read_unaligned);
        ensure!(n % 8 == 0 && k % 8 == 0, "the matrices' rows are padded");
        let run = Box::new(move || {
            // cuBLAS reads by columns, so it is asked for the transpose, which is B's times A's.
            // SAFETY: the matrices have these sizes, and the caller keeps them alive and on this stream.
            #[rustfmt::skip]
            let status = unsafe {
                (self.gemm)(
                    self.handle, NOT_TRANSPOSED, NOT_TRANSPOSED, n, m, k,
                    &1.0, b, REAL_16F, n, a, REAL_16F, k,
                    &0.0, c, REAL_32F, n, COMPUTE_32F, DEFAULT_ALGORITHM,
                )
            };
            succeeds("cublasGemmEx", status)
        });
        Ok(Implementation {
            name: "cuBLAS".to_owned(),
            run,
        })
    }
}
