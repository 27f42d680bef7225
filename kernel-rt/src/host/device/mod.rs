//! The places where kernels run.

mod cpu;
#[cfg(feature = "cust")]
mod cust;
mod event;
mod gpu;
mod info;
mod memory;
mod panics;
mod reference;
mod spares;
mod stream;
mod uses;
mod work;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kernel_sim::Counters;

use self::cpu::InstructionSet;
#[cfg(feature = "cust")]
pub use self::cust::CustDevice;
pub use self::event::Event;
use self::gpu::{Cuda, Gpu, Queue, Sim};
pub use self::info::DeviceInfo;
pub(crate) use self::memory::{Transfer, pointer};
pub(crate) use self::panics::Lent;
use self::panics::{Operands, Panics};
pub(crate) use self::spares::Spare;
use self::stream::Lease;
pub use self::stream::{RawHandles, Stream};
pub use self::uses::Access;
pub(crate) use self::uses::Uses;
use crate::host::error::Error;
use crate::host::launch::Launch;
use crate::host::version::Version;

/// The names that [`Device::named`] takes, for error messages.
pub(crate) const NAMES: &str =
    "`cuda`, `cuda:N`, `cpu`, `cpu:avx2`, `cpu:baseline`, `sim`, `sim:sm_N` and `reference`";

/// Something that runs kernels and holds their buffers.
///
/// Its launches, copies and frees happen in order; a [`Stream`] gives it another order beside that.
/// Any host thread may use it. A clone is the same device, and so is what a stream dereferences to.
/// Opening a name twice gives two devices, each with its own buffers and its own order.
#[derive(Clone)]
pub struct Device {
    opened: Arc<Opened>,
    /// Where work goes, if not to a GPU's main queue.
    lease: Option<Arc<Lease>>,
}

struct Opened {
    name: String,
    backend: Backend,
    panics: Arc<Panics>,
}

enum Backend {
    Gpu(Gpu),
    Cpu(InstructionSet),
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

    fn new(name: &str, backend: Backend) -> Device {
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

    fn cuda(&self) -> Option<&Cuda> {
        self.gpu()?.0.driver.as_cuda()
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
        self.gpu()?.0.driver.counters()
    }

    /// The GPU code that the last launch ran, of those that had any thread. The CPU devices give `None`.
    pub fn last_launch(&self) -> Option<&'static Version> {
        self.gpu()?.0.last_launch()
    }

    /// Which of a kernel's native variants this device runs, and how many this processor could.
    #[doc(hidden)]
    pub fn native_variant(&self, image: &crate::Image) -> Option<(usize, usize)> {
        let Backend::Cpu(set) = self.backend() else {
            return None;
        };
        set.rank(image.code.native.as_ref()?.variants)
    }

    /// The shape and the parameter bytes of the last launch on `sim`, for a tool that replays it.
    #[doc(hidden)]
    pub fn last_arguments(&self) -> Option<(kernel_sim::Shape, Vec<u8>)> {
        self.gpu()?.0.driver.last_arguments()
    }

    /// # Safety
    ///
    /// As for [`Launch::run`].
    pub(crate) unsafe fn run(
        &self,
        launch: &Launch<'_>,
        args: *const (),
        accesses: &[Access<'_>],
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise. Both host devices keep buffers in host memory.
        let outcome = unsafe {
            match (self.gpu(), self.backend(), &launch.image.code.native) {
                (Some((gpu, queue)), ..) => return gpu.run(queue, launch, args, accesses),
                (_, Backend::Cpu(set), Some(native)) => cpu::run(launch, native, *set, args),
                _ => reference::run(launch, args),
            }
        };
        // SAFETY: the caller's promise.
        let operands = || unsafe { Operands::new(launch, args, accesses) };
        if let Err(Error::Panic(panic)) = outcome {
            return Err(self.panics().panicked(*panic, operands()));
        }
        self.panics().launched(operands);
        outcome
    }
}

/// What a device keeps behind locks stays whole when a caller unwinds.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl PartialEq for Device {
    fn eq(&self, other: &Device) -> bool {
        Arc::ptr_eq(&self.opened, &other.opened)
    }
}

impl Eq for Device {}

// A driver's state is behind a lock, and stays whole when a caller unwinds.
impl std::panic::UnwindSafe for Opened {}
impl std::panic::RefUnwindSafe for Opened {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
