//! The public handle on a back end. The child modules add its streams, events and memory.

mod event;
mod info;
mod stream;
mod work;

use std::fmt;
use std::sync::Arc;

use kernel_sim::Counters;

pub use self::event::Event;
pub use self::stream::{RawHandles, Stream};
use super::backend::gpu::{Cuda, Gpu, Queue, Sim};
use super::backend::native::{self, InstructionSet};
use super::backend::reference::{self, HostThreads};
use super::dispatch::Dispatch;
use super::error::Error;
use super::image::{Image, Version};
use super::panics::Panics;

/// Something that runs kernels and holds their buffers.
///
/// Its launches, copies and frees happen in order; a [`Stream`] adds another, independent order.
/// Any host thread may use it. A clone is the same device, and so is what a stream dereferences to.
/// Opening a name twice gives two devices, each with its own buffers and its own order.
#[derive(Clone)]
pub struct Device {
    opened: Arc<Opened>,
    /// The queue that work goes to, unless that is a GPU's main queue.
    lease: Option<Arc<Lease>>,
}

/// What a device and its streams share.
struct Opened {
    name: String,
    backend: Backend,
    panics: Arc<Panics>,
}

/// A stream's exclusive use of a queue, which ends when this is dropped.
struct Lease {
    queue: Arc<Queue>,
    opened: Arc<Opened>,
}

pub(crate) enum Backend {
    Gpu(Gpu),
    /// Native code on all cores, or rustc's build if the kernel has no native code.
    Cpu(InstructionSet),
    /// rustc's build on all cores.
    CpuRustc,
    /// rustc's build on the calling thread.
    Reference,
}

impl Device {
    /// Opens the device that the variable `KERNEL_DEVICE` names, or else the first GPU, or else `cpu`.
    ///
    /// A driver that is installed but does not work is an error, not a reason to use the CPU.
    pub fn open() -> Result<Device, Error> {
        match std::env::var_os("KERNEL_DEVICE") {
            Some(name) if !name.is_empty() => Device::named(&name.to_string_lossy()),
            _ => match Device::named("cuda") {
                Err(Error::NoGpu { .. }) => Device::named("cpu"),
                result => result,
            },
        }
    }

    /// Opens a device by name.
    ///
    /// | name | runs |
    /// | --- | --- |
    /// | `cuda`, `cuda:1` | the embedded PTX, on the first or the numbered GPU |
    /// | `cpu` | the embedded native code, on all cores |
    /// | `cpu:avx2`, `cpu:baseline` | the same without AVX-512, or without any optional instruction |
    /// | `cpu:rustc` | rustc's own build of the function, on all cores; `cpu` is this on a target with no native back end |
    /// | `sim` | the embedded PTX, interpreted on the calling thread and checked for races and bad addresses |
    /// | `sim:sm_80` | the same as that GPU, which decides the version of a kernel that runs |
    /// | `reference` | rustc's own build of the function, on the calling thread |
    pub fn named(name: &str) -> Result<Device, Error> {
        let unknown = || Error::UnknownDevice {
            name: name.to_owned(),
        };
        let cuda = |ordinal| Gpu::new(Box::new(Cuda::open(ordinal)?)).map(Backend::Gpu);
        let sim = |arch| Gpu::new(Box::new(Sim::new(arch))).map(Backend::Gpu);
        let backend = match name {
            "cpu" => Backend::Cpu(InstructionSet::Best),
            "cpu:avx2" => Backend::Cpu(InstructionSet::WithoutAvx512),
            "cpu:baseline" => Backend::Cpu(InstructionSet::Baseline),
            "cpu:rustc" => Backend::CpuRustc,
            "reference" => Backend::Reference,
            "sim" => sim(None)?,
            _ if let Some(arch) = name.strip_prefix("sim:sm_") => {
                sim(Some(arch.parse().map_err(|_| unknown())?))?
            }
            "cuda" => cuda(0)?,
            _ => {
                let ordinal = name
                    .strip_prefix("cuda:")
                    .and_then(|number| number.parse().ok());
                cuda(ordinal.ok_or_else(unknown)?)?
            }
        };
        Ok(Device::new(name, backend))
    }

    pub(crate) fn new(name: &str, backend: Backend) -> Device {
        let name = name.to_owned();
        let panics = match &backend {
            Backend::Gpu(gpu) => gpu.panics.clone(),
            _ => Arc::default(),
        };
        Device {
            opened: Arc::new(Opened {
                name,
                backend,
                panics,
            }),
            lease: None,
        }
    }

    fn backend(&self) -> &Backend {
        &self.opened.backend
    }

    pub(crate) fn panics(&self) -> &Panics {
        &self.opened.panics
    }

    /// The device that runs PTX, if it is one, and the queue that our work goes to.
    fn gpu(&self) -> Option<(&Gpu, &Queue)> {
        let Backend::Gpu(gpu) = self.backend() else {
            return None;
        };
        Some((
            gpu,
            self.lease.as_ref().map_or(&gpu.main, |lease| &lease.queue),
        ))
    }

    pub(crate) fn cuda(&self) -> Option<&Cuda> {
        self.gpu()?.0.driver_as()
    }

    /// The name that opens this device; `cust` for one that cust opened.
    pub fn name(&self) -> &str {
        &self.opened.name
    }

    /// Waits for the work so far, and returns the earliest panic there that is still
    /// unreported. A thread always gets the panic of its own launch, even if another thread has had
    /// it. Later panics of the same stream are left to the reads of their data.
    ///
    /// On a [`Stream`] that is the stream's work; on the device itself, that of all its streams.
    pub fn synchronize(&self) -> Result<(), Error> {
        match (self.gpu(), &self.lease) {
            (Some((gpu, _)), None) => gpu.synchronize_all(),
            (Some((gpu, queue)), Some(_)) => gpu.synchronize(queue),
            (None, _) => Ok(()),
        }
    }

    /// The instructions, memory sectors and bank conflicts of the last launch that ran any thread.
    ///
    /// Only `sim` counts. It gives `None` before its first launch, and after one that failed a check.
    pub fn counters(&self) -> Option<Counters> {
        self.gpu()?.0.driver_as::<Sim>()?.counters()
    }

    /// The GPU code that the last launch ran, of those that had any thread, and why no better version
    /// did. The CPU devices give `None`.
    pub fn last_launch(&self) -> Option<&'static Version> {
        self.gpu()?.0.last_launch()
    }

    /// Which of a kernel's native variants this device runs, and how many this processor could.
    #[doc(hidden)]
    pub fn native_variant(&self, image: &Image) -> Option<(usize, usize)> {
        let Backend::Cpu(set) = self.backend() else {
            return None;
        };
        set.rank(image.code.native.as_ref()?.variants)
    }

    /// The shape and the parameter bytes of the last launch on `sim`, for a tool that replays it.
    #[doc(hidden)]
    pub fn last_arguments(&self) -> Option<(kernel_sim::Shape, Vec<u8>)> {
        self.gpu()?.0.driver_as::<Sim>()?.last_arguments()
    }

    /// Runs a dispatch, or queues it on this stream.
    ///
    /// # Safety
    ///
    /// Its buffers must belong to this device.
    pub(crate) unsafe fn run(&self, dispatch: &Dispatch<'_>) -> Result<(), Error> {
        // SAFETY: the buffers are where the back end expects: on this GPU, or else in host memory.
        let outcome = unsafe {
            match (self.gpu(), self.backend(), &dispatch.image.code.native) {
                (Some((gpu, queue)), ..) => return gpu.run(queue, dispatch),
                (_, Backend::Cpu(set), Some(code)) => native::run(dispatch, code, *set),
                (_, Backend::Reference, _) => reference::run(dispatch, HostThreads::Caller),
                _ => reference::run(dispatch, HostThreads::Pool),
            }
        };
        if let Err(Error::Panic(panic)) = outcome {
            return Err(self.panics().panicked(*panic, dispatch));
        }
        self.panics().launched(dispatch);
        outcome
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Backend::Gpu(gpu) = &self.opened.backend {
            gpu.release(&self.queue);
        }
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Device) -> bool {
        Arc::ptr_eq(&self.opened, &other.opened)
    }
}

impl Eq for Device {}

// A driver's state is behind a lock, and stays consistent when a caller unwinds.
impl std::panic::UnwindSafe for Opened {}
impl std::panic::RefUnwindSafe for Opened {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
