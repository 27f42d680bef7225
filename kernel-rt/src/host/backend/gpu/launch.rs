//! Selects a version of a kernel, and launches it. This allocates nothing once the kernel is loaded.

use kernel_abi::Header;

use super::Gpu;
use super::driver::Function;
use super::queue::Queue;
use crate::host::dispatch::Dispatch;
use crate::host::error::Error;
use crate::host::geometry::Geometry;
use crate::host::image::{Choice, Code, ParamBlock, Version};

impl Gpu {
    /// Queues a dispatch, and waits for it if its result is needed at once.
    ///
    /// # Safety
    ///
    /// Its buffers must be in this GPU's memory.
    pub unsafe fn run(&self, queue: &Queue, dispatch: &Dispatch<'_>) -> Result<(), Error> {
        let (code, accesses) = (&dispatch.image.code, dispatch.accesses);
        let asked = &dispatch.geometry.flattened(code);
        let mut block = ParamBlock::UNWRITTEN;
        let params = dispatch.pack(&mut block, asked.header());
        let choice = self.choose(code, params, asked)?;
        let version = choice.version();
        let function = (self.kernels).prepare(&*self.driver, choice, asked.dynamic_shared_bytes)?;
        let (geometry, fold_bits) = self.fit(asked, version, function, params).folded();
        check_registers(code, &geometry, function)?;

        self.begin(queue, accesses)?;
        let record_bytes = if version.may_panic() {
            code.panic_record_bytes
        } else {
            0
        };
        let mut state = self.lock_with_room(queue, record_bytes)?;
        let header = Header {
            panic_record: queue.records + state.records.next_offset() as u64,
            recursion_bytes: function.recursion_bytes,
            fold_bits,
            ..asked.header()
        };
        params[..size_of::<Header>()].copy_from_slice(&header.to_bytes());
        let offsets = code.param_offsets;
        // SAFETY: these are the dispatch's own parameters. The kernel may outlive the borrows of its
        // buffers, but their later uses and their frees follow the accesses that are recorded below.
        let launched =
            unsafe { (self.driver).launch(function, &geometry, params, offsets, state.stream) };
        let fault = match launched {
            Ok(()) => None,
            Err(Error::Fault(fault)) => Some(fault),
            Err(refusal) => return Err(refusal),
        };
        let is_awaited = self.waits_for_all_work || code.output_offset.is_some() || fault.is_some();
        let ticket = state.take_ticket();
        match version.may_panic() {
            true => {
                (state.records).push(self.panics.queued(ticket, is_awaited, dispatch), dispatch)
            }
            false => self.panics.launched(dispatch),
        }
        drop(state);
        accesses.iter().for_each(|access| access.record(ticket));
        if is_awaited {
            self.finish(queue)?;
            // A thread that panics leaves its work undone, which can make others fault. So the panic
            // is reported in preference to the fault.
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
    ) -> Result<Choice, Error> {
        let test = |version: &Version| geometry.test_guard(version, params);
        Choice::new(code, self.arch(), test).ok_or_else(|| {
            let reason = format!(
                "kernel `{}` needs sm_{} or later, and this GPU is {}",
                code.name,
                code.properties.min_arch,
                self.driver.info().description
            );
            Error::Unsupported { reason }
        })
    }

    /// Plain `sim` accepts every architecture, and refuses only instructions that it does not know.
    fn arch(&self) -> u32 {
        self.driver.info().arch.unwrap_or(u32::MAX)
    }

    /// The blocks to launch. If the runtime may choose them, it tunes them for this function and GPU.
    fn fit(
        &self,
        asked: &Geometry,
        version: &Version,
        function: Function,
        params: &[u8],
    ) -> Geometry {
        let multiprocessors = self.driver.info().multiprocessors;
        let blocks = |geometry: Geometry| geometry.for_version(version).grid.product();
        let better = (function.best_block_threads)
            .and_then(|best| asked.repicked(best, |geometry| blocks(geometry) >= multiprocessors))
            .filter(|better| better.test_guard(version, params).is_ok());
        better.unwrap_or(*asked).for_version(version)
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
