//! One launch path over any driver. It allocates nothing once a kernel is loaded.

use super::Gpu;
use super::driver::Function;
use super::queue::Queue;
use crate::host::device::panics::Operands;
use crate::host::device::uses::Access;
use crate::host::error::Error;
use crate::host::image::Code;
use crate::host::launch::{Geometry, Launch, ParamBlock};
use crate::host::version::Version;

impl Gpu {
    /// # Safety
    ///
    /// As for [`Launch::run`].
    pub unsafe fn run(
        &self,
        queue: &Queue,
        launch: &Launch<'_>,
        args: *const (),
        accesses: &[Access<'_>],
    ) -> Result<(), Error> {
        let (code, asked) = (&launch.image.code, &launch.geometry);
        let mut block = ParamBlock::UNWRITTEN;
        // SAFETY: the caller's promise.
        let params = unsafe { block.pack(launch, args, 0) };
        let version = self.choose(code, params, asked)?;
        let function =
            (self.kernels).prepare(&*self.driver, code, version, asked.dynamic_shared_bytes)?;
        let (geometry, fold) = self.fit(asked, version, function, params).folded();
        check_registers(code, &geometry, function)?;

        self.begin(queue, accesses)?;
        let record_bytes = if version.may_panic() {
            code.panic_record_bytes
        } else {
            0
        };
        let mut state = self.lock_with_room(queue, record_bytes)?;
        let record = queue.records + state.records.next_offset() as u64;
        ParamBlock::complete(params, record, function.recursion_bytes, fold);
        let offsets = code.param_offsets;
        // SAFETY: the caller's promise. The kernel may outlive the borrows of its buffers, but their
        // later uses and their frees follow the accesses that are noted below.
        let launched =
            unsafe { (self.driver).launch(function, &geometry, params, offsets, state.stream) };
        let fault = match launched {
            Ok(()) => None,
            Err(Error::Fault(fault)) => Some(fault),
            Err(refusal) => return Err(refusal),
        };
        let is_awaited = self.waits_for_all_work || code.output_offset.is_some() || fault.is_some();
        let ticket = state.take_ticket();
        // SAFETY: the caller's promise.
        let operands = || unsafe { Operands::new(launch, args, accesses) };
        match version.may_panic() {
            true => (state.records).push(self.panics.queued(ticket, is_awaited, operands()), code),
            false => self.panics.launched(operands),
        }
        drop(state);
        accesses.iter().for_each(|access| access.note(ticket));
        if is_awaited {
            self.finish(queue)?;
            // A thread that panics leaves its work undone, and others trip on that. The cause comes first.
            self.panics.check_wait(|launch| launch == ticket)?;
        }
        fault.map_or(Ok(()), |mut fault| {
            fault.kernel = code.name.to_owned();
            Err(Error::Fault(fault))
        })
    }

    /// The best version that can run a launch here.
    fn choose(
        &self,
        code: &'static Code,
        params: &[u8],
        geometry: &Geometry,
    ) -> Result<&'static Version, Error> {
        let serves = |version: &&Version| version.serves(self.arch(), params, geometry);
        code.versions.iter().find(serves).ok_or_else(|| {
            let reason = format!(
                "kernel `{}` needs sm_{} or later, and this GPU is {}",
                code.name,
                code.min_arch,
                self.driver.info().description
            );
            Error::Unsupported { reason }
        })
    }

    /// Plain `sim` refuses instructions that it does not know, never an architecture.
    fn arch(&self) -> u32 {
        self.driver.info().arch.unwrap_or(u32::MAX)
    }

    /// The blocks to launch. Where they are ours to pick, they suit this function on this GPU.
    fn fit(
        &self,
        asked: &Geometry,
        version: &Version,
        function: Function,
        params: &[u8],
    ) -> Geometry {
        let multiprocessors = self.driver.info().multiprocessors;
        let blocks = |geometry| version.cover(geometry).grid.product();
        let better = (function.best_block_threads)
            .and_then(|best| asked.repicked(best, |geometry| blocks(geometry) >= multiprocessors))
            .filter(|better| version.serves(self.arch(), params, better));
        version.cover(better.unwrap_or(*asked))
    }
}

fn check_registers(code: &Code, geometry: &Geometry, function: Function) -> Result<(), Error> {
    let (threads, most) = (geometry.block.product(), function.max_block_threads);
    if threads <= most {
        return Ok(());
    }
    let reason = format!(
        "a block has {threads} threads, and its registers allow {most} on this GPU; \
         use smaller blocks, or the `block` or `max_registers` option"
    );
    Err(Error::Shape {
        kernel: code.name,
        reason,
    })
}
