//! A compiled kernel, as its stub embeds it.

use std::fmt;
use std::sync::atomic::AtomicU64;

use crate::host::launch::{PanicArgs, ParamBlock, Spread};
use crate::host::version::Version;
use crate::in_kernel::primitives::context::Thread;

/// One compiled instance of a kernel.
pub struct Image {
    pub(crate) code: Code,
    /// What recent launches on the CPU took for each thread, in picoseconds; 0 before the first.
    pub(crate) cpu_cost: AtomicU64,
}

/// What a kernel needs and does, derived from the operations that it reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    /// The lowest GPU that runs it: 75 for `sm_75`.
    pub min_arch: u32,
    /// Its static shared memory.
    pub shared_bytes: usize,
    /// Whether it uses dynamic shared memory.
    pub uses_dynamic_shared: bool,
    /// Whether it calls `sync_threads`.
    pub uses_barrier: bool,
    /// Whether it shuffles, votes or calls `sync_warp`.
    pub uses_warp: bool,
    /// Whether it works with a `Simd` or a `Mask`, so that a GPU gives each thread a whole warp.
    pub explicit_simd: bool,
    /// Whether a panic remains in it after optimisation.
    pub may_panic: bool,
}

impl Image {
    #[doc(hidden)]
    pub const fn new(code: Code) -> Image {
        Image {
            code,
            cpu_cost: AtomicU64::new(0),
        }
    }

    /// The GPU code that serves every launch, with all its checks. A launch may run another of the
    /// [`versions`](Image::versions).
    pub fn ptx(&self) -> &'static str {
        self.general().ptx()
    }

    /// The name of the entry in [`Image::ptx`].
    pub fn entry(&self) -> &'static str {
        self.general().entry()
    }

    /// All of its GPU code. A launch runs the first version that suits the GPU and the arguments.
    pub fn versions(&self) -> &'static [Version] {
        self.code.versions
    }

    fn general(&self) -> &'static Version {
        self.code.versions.last().expect("a kernel has GPU code")
    }

    /// What the kernel needs and does.
    pub fn properties(&self) -> Properties {
        let code = &self.code;
        Properties {
            min_arch: code.min_arch,
            shared_bytes: code.shared_bytes,
            uses_dynamic_shared: code.uses_dynamic_shared,
            uses_barrier: code.uses_barrier,
            uses_warp: code.uses_warp,
            explicit_simd: code.explicit_simd,
            may_panic: code.may_panic,
        }
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image")
            .field("entry", &self.entry())
            .field("properties", &self.properties())
            .finish_non_exhaustive()
    }
}

/// The compiler's output. The functions take the address of the stub's tuple of arguments.
#[doc(hidden)]
pub struct Code {
    pub name: &'static str,
    /// Best first. The last has no guard, and is for `min_arch`.
    pub versions: &'static [Version],
    pub native: Option<Native>,
    pub min_arch: u32,
    pub shared_bytes: usize,
    pub uses_dynamic_shared: bool,
    pub uses_barrier: bool,
    pub uses_warp: bool,
    /// Whether a loop may wait for another thread's atomic write.
    pub may_spin: bool,
    pub explicit_simd: bool,
    pub may_panic: bool,
    pub block: Option<[usize; 3]>,
    /// The most of the GPU's threads in a block, if `min_blocks` bounds that.
    pub max_block_threads: Option<usize>,
    /// The room that its longest panic takes.
    pub panic_record_bytes: usize,
    /// For each buffer parameter, what becomes of its old contents.
    pub buffer_uses: &'static [BufferUse],
    /// For each, where its address and length are in the parameter block.
    pub buffer_offsets: &'static [usize],
    /// Where each parameter of the PTX entry starts in the parameter block.
    pub param_offsets: &'static [usize],
    pub param_bytes: usize,
    /// The index, file, line and column of each place that can panic.
    pub locations: &'static [(u32, &'static str, u32, u32)],
    /// The inlined calls that lead to the panic with each message, innermost first.
    pub backtraces: &'static [(u32, &'static [&'static str])],
    /// Where in the parameter block the address of the output memory goes, if the kernel prints.
    pub output_offset: Option<usize>,
    /// The same for scratch memory.
    pub scratch_offset: Option<usize>,
    /// Formats the panic message that has this index.
    pub describe: fn(u32, &mut PanicArgs<'_>) -> Option<String>,
    /// Writes the arguments into the parameter block.
    pub pack: unsafe fn(*const (), &mut ParamBlock),
    /// Calls rustc's build of the function for one thread.
    pub reference: unsafe fn(*const (), &Thread<'_>),
}

impl Code {
    /// How each version that is explicit-SIMD is launched.
    pub(crate) fn spreads(&self) -> impl Iterator<Item = Spread> {
        self.versions.iter().filter_map(|version| version.spread)
    }
}

/// What a kernel does with a buffer's old contents.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum BufferUse {
    /// It may read them, or leaves them alone.
    Keeps,
    /// It writes before it reads on only some paths.
    MayWriteFirst,
    /// It writes before it reads, but maybe not every element.
    WritesFirst,
    /// It writes before it reads, and is sure to write every byte.
    Replaces,
}

/// CPU code.
#[doc(hidden)]
pub struct Native {
    /// Best first. The last runs on every processor of the architecture.
    pub variants: &'static [Variant],
    pub schedule: Schedule,
    pub scratch_per_block: usize,
    pub scratch_per_thread: usize,
    pub stack_bytes: usize,
}

/// CPU code for one instruction set.
#[doc(hidden)]
pub struct Variant {
    pub entry: unsafe extern "C" fn(*const u8, *const Work<'_>),
    pub features: &'static [&'static str],
    /// Whether this processor has those features.
    pub is_supported: fn() -> bool,
}

/// What the units of [`Work`] are.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Schedule {
    Threads,
    Blocks,
}

/// One call's share of a launch on the CPU: `NativeWork` in the compiler's `abi` module.
#[repr(C)]
#[doc(hidden)]
pub struct Work<'a> {
    pub(crate) first: u64,
    pub(crate) end: u64,
    pub(crate) grid_dim: [u64; 3],
    pub(crate) block_dim: [u64; 3],
    pub(crate) dynamic_shared_bytes: u64,
    pub(crate) scratch: *mut u8,
    pub(crate) pause: extern "C" fn(&Work<'_>) -> bool,
    /// What `pause` calls. Compiled code does not know of it.
    pub(crate) on_pause: &'a dyn Fn() -> bool,
}

/// Says why a kernel has no image.
#[doc(hidden)]
pub trait Refused {
    const REASON: &'static str;
}

/// Stands for a missing image. It type-checks, but a build that generates code for it fails.
pub fn refuse<K: Refused>() -> &'static Image {
    const { panic!("{}", K::REASON) }
}
