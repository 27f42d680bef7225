//! One compiled instance of a kernel.

use std::fmt;
use std::sync::atomic::AtomicU64;

use kernel_abi::{
    BufferUse, NativeEntry, PanicHeader, Properties, Schedule, Spread, WorkspaceSize,
};

use super::message::MessageArgs;
use super::params::ParamBlock;
use super::version::Version;
use crate::host::error::Panic;
use crate::in_kernel::index::Dim3;
use crate::in_kernel::primitives::context::Thread;

/// One compiled instance of a kernel.
pub struct Image {
    pub(crate) code: Code,
    /// The time per thread of recent native launches, in picoseconds, or 0 before the first.
    pub(crate) cpu_cost: AtomicU64,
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
        self.code.properties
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
    pub properties: Properties,
    /// Whether a parameter is a `&mut [T]`, which all threads have at once.
    pub has_mut_slice: bool,
    /// The block size, if it is fixed.
    pub block: Option<[usize; 3]>,
    /// The most of the GPU's threads in a block, if `min_blocks` bounds that.
    pub max_block_threads: Option<usize>,
    /// The size of the record that its longest panic message needs.
    pub panic_record_bytes: usize,
    /// For each buffer parameter, what becomes of its old contents.
    pub buffer_uses: &'static [BufferUse],
    /// For each buffer parameter, where its address and length are in the parameter block.
    pub buffer_offsets: &'static [usize],
    /// Where each parameter of the PTX entry starts in the parameter block.
    pub param_offsets: &'static [usize],
    /// The offset and name of each parameter, or part of one, that a guard reads, in order.
    pub param_names: &'static [(u16, &'static str)],
    pub param_bytes: usize,
    /// Whether all that the GPU code learns of a launch's shape is `index()` and `thread_count()`.
    pub ignores_shape: bool,
    /// The index, file, line and column of each place that can panic.
    pub locations: &'static [(u32, &'static str, u32, u32)],
    /// The inlined calls that lead to the panic with each message, innermost first.
    pub backtraces: &'static [(u32, &'static [&'static str])],
    /// Where in the parameter block the address of the output memory goes, if the kernel prints.
    pub output_offset: Option<usize>,
    /// The same for scratch memory.
    pub scratch_offset: Option<usize>,
    /// Formats the panic or print message that has this index.
    pub describe: fn(u32, &mut MessageArgs<'_>) -> Option<String>,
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

    /// Reads a panic record that this kernel was given, or returns `None` if no thread panicked.
    pub(crate) fn read_panic(&self, record: &[u8]) -> Option<Panic> {
        let (header, args) = PanicHeader::parse(record)?;
        let location = self
            .locations
            .iter()
            .find(|entry| entry.0 == header.location);
        let &(_, file, line, column) = location.unwrap_or(&(0, Panic::UNKNOWN_FILE, 0, 0));
        let message = (self.describe)(header.message, &mut MessageArgs(args));
        let backtrace = self
            .backtraces
            .iter()
            .find(|entry| entry.0 == header.message);
        Some(Panic {
            backtrace: backtrace.map_or(&[], |entry| entry.1),
            kernel: self.name,
            message: message
                .unwrap_or_else(|| "the record of this panic was overwritten".to_owned()),
            file: file.to_owned(),
            line,
            column,
            thread: Dim3::from_array(header.thread.map(|index| index as usize)),
        })
    }
}

/// CPU code.
#[doc(hidden)]
pub struct Native {
    /// Best first. The last runs on every processor of the architecture.
    pub variants: &'static [Variant],
    pub schedule: Schedule,
    pub workspace: WorkspaceSize,
    /// An upper bound on the stack that a call uses.
    pub stack_bytes: usize,
}

/// CPU code for one instruction set.
#[doc(hidden)]
pub struct Variant {
    pub entry: NativeEntry,
    pub features: &'static [&'static str],
    /// Whether this processor has those features.
    pub is_supported: fn() -> bool,
}

/// Says why a kernel has no image.
#[doc(hidden)]
pub trait Refused {
    const REASON: &'static str;
}

/// Takes the place of a missing image. It type-checks, but a build that generates code for it fails.
pub fn refuse<K: Refused>() -> &'static Image {
    const { panic!("{}", K::REASON) }
}
