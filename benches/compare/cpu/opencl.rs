//! Runs each benchmark's `opencl.cl` on PoCL's CPU device.

use std::ffi::OsString;
use std::{fs, ptr};

use anyhow::{Context as _, Result, anyhow};
use bench_kernels::{Loaded, RawArgument, source};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_CPU, Device};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_USE_HOST_PTR, ClMem};
use opencl3::platform::get_platforms;
use opencl3::program::Program;

use super::{Instructions, Peer, installed};
use crate::timing::Implementation;

struct Pocl {
    version: String,
    context: Context,
    queue: CommandQueue,
}

/// The variables that tell `opencl3` where the installed loader is, and PoCL what to compile for.
pub fn environment(instructions: Instructions) -> Vec<(&'static str, OsString)> {
    let loader = installed("lib/libOpenCL.so.1").map(|path| ("OPENCL_DYLIB_PATH", path.into()));
    let mut variables = Vec::from_iter(loader);
    if instructions == Instructions::Avx2 {
        variables.push(("POCL_KERNELLIB_NAME", "avx2".into()));
        variables.push(("POCL_LLVM_CPU_NAME", "haswell".into()));
    }
    variables
}

/// PoCL takes its instructions from the [`environment`], and names them in its description.
pub fn open(_: Instructions) -> Result<Box<dyn Peer>> {
    let mut platforms = get_platforms()
        .context("no OpenCL loader or platform")?
        .into_iter();
    let pocl =
        platforms.find(|platform| platform.version().is_ok_and(|text| text.contains("PoCL")));
    let pocl = pocl.context("no OpenCL platform is PoCL")?;
    let device = *pocl
        .get_devices(CL_DEVICE_TYPE_CPU)?
        .first()
        .context("PoCL has no CPU")?;
    let context = Context::from_device(&Device::new(device))?;
    let banner = pocl.version()?;
    let version = banner
        .split_whitespace()
        .skip_while(|word| *word != "PoCL")
        .nth(1);
    Ok(Box::new(Pocl {
        version: format!(
            "version {}, on {}",
            version.unwrap_or_default(),
            Device::new(device).name()?
        ),
        queue: CommandQueue::create_default(&context, 0)?,
        context,
    }))
}

/// A kernel with its arguments set.
struct Bound {
    kernel: Kernel,
    _buffers: Vec<Buffer<u8>>,
}

impl Pocl {
    fn bind(&self, program: &Program, name: &str, loaded: &Loaded) -> Result<Bound> {
        let (kernel, mut buffers) = (Kernel::create(program, name)?, Vec::new());
        for (at, argument) in (0..).zip(loaded.arguments()) {
            // SAFETY: these are the baseline's arguments, and the caller keeps the buffers alive. PoCL's
            // CPU device works in host memory, so it needs no mapping.
            unsafe {
                match argument {
                    RawArgument::Value(value) => {
                        set_kernel_arg(kernel.get(), at, value.len(), value.as_ptr().cast())
                            .map_err(|code| anyhow!("argument {at} is refused with {code}"))?
                    }
                    RawArgument::Buffer { address, bytes } => {
                        let start = ptr::with_exposed_provenance_mut(address as usize);
                        let buffer =
                            Buffer::create(&self.context, CL_MEM_USE_HOST_PTR, bytes, start)?;
                        kernel.set_arg(at, &buffer.get())?;
                        buffers.push(buffer);
                    }
                }
            }
        }
        Ok(Bound {
            kernel,
            _buffers: buffers,
        })
    }

    fn launch(&self, bound: &Bound, items: [usize; 3], group: Option<[usize; 3]>) -> Result<()> {
        let group = group.as_ref().map_or(ptr::null(), |group| group.as_ptr());
        // SAFETY: the sizes have three dimensions, and are those that the kernel was written for.
        unsafe {
            (self.queue).enqueue_nd_range_kernel(
                bound.kernel.get(),
                3,
                ptr::null(),
                items.as_ptr(),
                group,
                &[],
            )?
        };
        Ok(self.queue.finish()?)
    }
}

impl Peer for Pocl {
    fn description(&self) -> String {
        self.version.clone()
    }

    /// A kernel that fixes its work-group has the baseline's blocks. Any other has a work-item for
    /// each point and no range check, in the baseline's blocks if they fit, and in those that PoCL picks.
    fn implementations<'a>(
        &'a self,
        kernel: &str,
        loaded: &Loaded<'a>,
    ) -> Result<Vec<Implementation<'a>>> {
        let path = source(kernel, "opencl.cl");
        if !path.exists() {
            return Ok(Vec::new());
        }
        let code = fs::read_to_string(path)?;
        let program = Program::create_and_build_from_source(&self.context, &code, "-cl-mad-enable");
        let program = program.map_err(|log| anyhow!("{log}"))?;
        let tiling = &loaded.workload.tiling;
        let block = tiling.blocks.block.map(|threads| threads as usize);
        let whole = [0, 1, 2].map(|axis| block[axis] * tiling.blocks.grid[axis] as usize);
        let (items, groups) = match [tiling.area[0], tiling.area[1], 1] {
            _ if code.contains("reqd_work_group_size") => (whole, vec![Some(block)]),
            points if points == whole => (points, vec![Some(block), None]),
            points => (points, vec![None]),
        };
        let implementation = |group| {
            let bound = self.bind(&program, kernel, loaded)?;
            Ok(Implementation {
                name: format!("PoCL in groups of {group:?}"),
                run: Box::new(move || self.launch(&bound, items, group)),
            })
        };
        groups.into_iter().map(implementation).collect()
    }
}
