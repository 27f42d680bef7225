//! Devices that run the embedded PTX on streams, through any [`Driver`].
//!
//! `cuda` and `sim` are the two drivers. Everything else here is the same for both: `queue` tracks
//! the work on one stream, `order` synchronises streams with each other and with the host, `launch`
//! starts kernels, and `resolve` finds out which of them panicked.

mod cuda;
mod driver;
mod kernels;
mod launch;
mod order;
mod queue;
mod records;
mod resolve;
mod sim;

use std::any::Any;
use std::sync::{Arc, Mutex};

pub(crate) use self::cuda::Cuda;
use self::driver::Driver;
#[cfg(feature = "cust")]
pub(crate) use self::driver::check_alignment;
use self::kernels::Kernels;
pub(crate) use self::queue::{Marker, Queue};
use self::records::RECORDS;
pub(crate) use self::sim::Sim;
use crate::host::cache::Allocation;
use crate::host::error::Error;
use crate::host::image::Version;
use crate::host::lock::lock;
use crate::host::memory::StreamHandle;
use crate::host::panics::Panics;

/// A driver, with the state that the runtime keeps for it.
pub(crate) struct Gpu {
    pub driver: Box<dyn Driver>,
    /// The queue of the device itself, which is also the first of `queues`.
    pub main: Arc<Queue>,
    /// Whether every call waits for its work, because another library may use the memory at any time.
    pub waits_for_all_work: bool,
    pub panics: Arc<Panics>,
    queues: Mutex<Vec<Arc<Queue>>>,
    /// The stream that reads and clears panic records, which must not wait for any other work.
    side_stream: StreamHandle,
    kernels: Kernels,
}

impl Gpu {
    pub fn new(driver: Box<dyn Driver>) -> Result<Gpu, Error> {
        let side_stream = driver.create_stream()?;
        let main = create_queue(&*driver, 0).inspect_err(|_| driver.destroy_stream(side_stream))?;
        let gpu = Gpu {
            driver,
            queues: Mutex::new(vec![main.clone()]),
            main,
            waits_for_all_work: false,
            panics: Arc::default(),
            side_stream,
            kernels: Kernels::default(),
        };
        gpu.clear_records(gpu.main.records, RECORDS.size())?;
        Ok(gpu)
    }

    /// The driver, if it has this type.
    pub fn driver_as<D: Driver>(&self) -> Option<&D> {
        (&*self.driver as &dyn Any).downcast_ref()
    }

    pub fn last_launch(&self) -> Option<&'static Version> {
        Some(self.kernels.last_launch()?.explained())
    }

    fn queue(&self, index: usize) -> Arc<Queue> {
        lock(&self.queues)[index].clone()
    }

    fn queue_count(&self) -> usize {
        lock(&self.queues).len()
    }

    /// Empties the allocation caches of all queues.
    pub fn take_cached(&self) -> Vec<Allocation> {
        let queues = lock(&self.queues);
        Vec::from_iter(queues.iter().flat_map(|queue| queue.cache.take_all()))
    }

    /// Returns a queue with no work and no unreported panic in it, for use until [`Gpu::release`].
    pub fn acquire(&self) -> Result<Arc<Queue>, Error> {
        for index in 1..self.queue_count() {
            let queue = self.queue(index);
            if std::mem::replace(&mut queue.state().is_in_use, true) {
                continue;
            }
            if self.driver.is_idle(queue.own_stream)? {
                let clock = self.finish(&queue)?;
                if !self.panics.has_new(|ticket| clock.follows(ticket)) {
                    return Ok(queue);
                }
            }
            queue.state().is_in_use = false;
        }
        let mut queues = lock(&self.queues);
        let queue = create_queue(&*self.driver, queues.len())?;
        queues.push(queue.clone());
        drop(queues);
        self.clear_records(queue.records, RECORDS.size())?;
        Ok(queue)
    }

    /// Sends an idle queue's work to another library's stream.
    pub fn adopt(&self, queue: &Queue, stream: StreamHandle) {
        queue.state().stream = stream;
    }

    /// Gives a queue back. Its work goes on, and a panic there is kept for whoever reads its data.
    pub fn release(&self, queue: &Queue) {
        let mut state = queue.state();
        if state.stream != queue.own_stream {
            // A failure here is one that every later call reports.
            let _ = self.driver.finish_stream(state.stream);
            state.stream = queue.own_stream;
        }
        state.is_in_use = false;
    }
}

fn create_queue(driver: &dyn Driver, index: usize) -> Result<Arc<Queue>, Error> {
    let stream = driver.create_stream()?;
    let records = (driver.allocate(RECORDS)).inspect_err(|_| driver.destroy_stream(stream))?;
    Ok(Arc::new(Queue::new(index, stream, records)))
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let (cached, queues) = (self.take_cached(), lock(&self.queues).clone());
        // A failure cannot be reported here, and releasing the context frees whatever leaks.
        // Panics that are found here are printed when `panics` is dropped.
        if queues.iter().all(|queue| self.finish(queue).is_ok()) {
            let records = queues.iter().map(|queue| (queue.records, RECORDS));
            let cached = cached.iter().map(|cached| (cached.address, cached.layout));
            for (address, layout) in records.chain(cached) {
                // SAFETY: this driver allocated it, and all work has ended.
                unsafe { self.driver.free(address, layout) }
            }
        }
        for queue in queues.iter() {
            (queue.state().markers.iter()).for_each(|marker| self.destroy_marker(marker));
            self.driver.destroy_stream(queue.own_stream);
        }
        self.driver.destroy_stream(self.side_stream);
    }
}
