//! Devices that run the embedded PTX, on streams, through any [`Driver`].

mod cuda;
mod driver;
mod kernels;
mod launch;
mod order;
mod queue;
mod records;
mod sim;

use std::sync::{Arc, Mutex};

pub(crate) use self::cuda::Cuda;
pub(crate) use self::driver::{Driver, check_alignment};
use self::kernels::Kernels;
pub(super) use self::queue::{Marker, Queue};
use self::records::RECORDS;
pub(super) use self::sim::Sim;
use super::memory::StreamHandle;
use super::panics::Panics;
use super::{Spare, lock};
use crate::host::error::Error;
use crate::host::version::Version;

pub(super) struct Gpu {
    pub driver: Box<dyn Driver>,
    /// The queue of the device itself, which is also the first of `queues`.
    pub main: Arc<Queue>,
    /// Whether work must have ended when its call returns: the program may use its memory without us.
    pub waits_for_all_work: bool,
    pub panics: Arc<Panics>,
    queues: Mutex<Vec<Arc<Queue>>>,
    /// For panic records, which must be reached without waiting for anybody's work.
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

    pub fn last_launch(&self) -> Option<&'static Version> {
        self.kernels.last_launch()
    }

    fn queue(&self, index: usize) -> Arc<Queue> {
        lock(&self.queues)[index].clone()
    }

    fn queue_count(&self) -> usize {
        lock(&self.queues).len()
    }

    pub fn take_spares(&self) -> Vec<Spare> {
        let queues = lock(&self.queues);
        (queues.iter())
            .flat_map(|queue| std::mem::take(&mut *lock(&queue.spares)))
            .collect()
    }

    /// Gives a queue with no work and no unreported panic in it, for use until [`Gpu::release`].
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

    /// Gives a queue back. Its work goes on, and a panic there waits for whoever depends on it.
    pub fn release(&self, queue: &Queue) {
        let mut state = queue.state();
        if state.stream.0 != queue.own_stream.0 {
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
        let (spares, queues) = (self.take_spares(), lock(&self.queues).clone());
        // Nobody is left to tell of a failure, and releasing the context frees what it leaks.
        // Panics that come to light here are printed when `panics` is dropped.
        if queues.iter().all(|queue| self.finish(queue).is_ok()) {
            let records = queues.iter().map(|queue| (queue.records, RECORDS));
            for (address, layout) in
                records.chain(spares.iter().map(|spare| (spare.address, spare.layout)))
            {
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
