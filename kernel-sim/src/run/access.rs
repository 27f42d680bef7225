//! Loads, stores and atomics, each checked before it is made.

use super::execute::Executor;
use super::machine::{Job, Outcome};
use crate::check::{Accessor, Event, Record, Shadow, Touch, bank_conflicts, sectors};
use crate::memory::UNWRITTEN;
use crate::number::low_bits;
use crate::program::{Access, Lanes, Register, Row, Source, Strength, Update, WARP_SIZE, address};
use crate::syntax::Space;
use crate::{Fault, FaultKind};

/// A thread that polls is probably waiting, so it burns fuel faster and others run sooner.
const POLL_FUEL: i64 = 64;

struct SharedMemory {
    bytes: Vec<u8>,
    written: Vec<bool>,
    shadow: Shadow,
}

/// What the warps of a block share.
pub struct BlockState {
    /// Flattened, x fastest.
    pub index: u64,
    /// The index as race records hold it.
    pub number: u32,
    pub position: [u32; 3],
    pub last_barrier: Event,
    /// By variable, from its first use.
    shared: Vec<Option<SharedMemory>>,
}

impl BlockState {
    pub fn new(job: &Job, index: u64) -> BlockState {
        let shared = job.program.shared.iter().map(|_| None).collect();
        BlockState {
            index,
            number: index as u32,
            position: job.shape.block_index(index),
            last_barrier: 0,
            shared,
        }
    }
}

/// One lane's access.
#[derive(Clone, Copy)]
struct Request {
    lane: usize,
    /// `None` for a generic address.
    space: Option<Space>,
    address: u64,
    size: usize,
    touch: Touch,
    strength: Strength,
    /// Whether the old value is used.
    reads: bool,
}

impl Request {
    #[inline]
    fn resolved(&self) -> (Space, u64) {
        self.space.map_or_else(
            || address::split_generic(self.address),
            |space| (space, self.address),
        )
    }
}

enum Violation {
    Alone(FaultKind),
    Race(Record, Touch),
}

#[inline]
fn read_word(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes
            .iter()
            .rev()
            .fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// Returns whether the bytes changed.
#[inline]
fn write_word(bytes: &mut [u8], word: u64) -> bool {
    let old = read_word(bytes);
    match bytes.len() {
        4 => bytes.copy_from_slice(&word.to_le_bytes()[..4]),
        length => bytes.copy_from_slice(&word.to_le_bytes()[..length]),
    }
    old != word & low_bits(8 * bytes.len() as u32)
}

/// `offset..offset + size`, if it lies within `length`.
#[inline]
fn within(offset: i64, size: usize, length: usize) -> Result<std::ops::Range<usize>, Violation> {
    let start = usize::try_from(offset)
        .ok()
        .filter(|start| start + size <= length);
    start
        .map(|start| start..start + size)
        .ok_or(Violation::Alone(FaultKind::OutOfBounds))
}

impl Executor<'_, '_> {
    pub fn load(&mut self, access: &Access, dests: &[Register], lanes: Lanes) -> Outcome {
        let (element, width) = (access.element, access.element.bytes() as usize);
        let is_plain = access.strength == Strength::Plain;
        let touch = if is_plain {
            Touch::Read
        } else {
            Touch::AtomicRead
        };
        let (addresses, template) = self.prepare(access, dests.len(), touch, lanes);
        let mut loaded = [[0; 32]; WARP_SIZE];
        for lane in lanes {
            let request = Request {
                lane,
                address: addresses[lane],
                reads: true,
                ..template
            };
            self.visit(&request, |bytes| match bytes.len() {
                4 => loaded[lane][..4].copy_from_slice(bytes),
                size => loaded[lane][..size].copy_from_slice(bytes),
            })?;
            if !is_plain {
                self.synchronise(access, &request);
            }
        }
        for (i, &dest) in dests.iter().enumerate() {
            let value =
                |lane: usize| element.extend(read_word(&loaded[lane][i * width..][..width]));
            self.warp.write(self.group.frame, dest, lanes, value);
        }
        if !is_plain {
            self.poll();
        }
        Ok(())
    }

    pub fn store(&mut self, access: &Access, values: &[Source], lanes: Lanes) -> Outcome {
        let is_plain = access.strength == Strength::Plain;
        let touch = if is_plain {
            Touch::Write
        } else {
            Touch::AtomicWrite
        };
        let (addresses, template) = self.prepare(access, values.len(), touch, lanes);
        let (mut words, width) = ([0; 8], access.element.bytes() as usize);
        for lane in lanes {
            let request = Request {
                lane,
                address: addresses[lane],
                ..template
            };
            words
                .iter_mut()
                .zip(values)
                .for_each(|(word, &value)| *word = self.row(value)[lane]);
            self.machine.changes += self.visit(&request, |bytes| {
                let changed = (0..values.len())
                    .map(|i| write_word(&mut bytes[i * width..][..width], words[i]));
                changed.map(u64::from).sum::<u64>()
            })?;
            if !is_plain {
                self.synchronise(access, &request);
            }
        }
        Ok(())
    }

    pub fn atomic(
        &mut self,
        access: &Access,
        dest: Register,
        operands: [Source; 2],
        update: &Update,
        lanes: Lanes,
    ) -> Outcome {
        let (addresses, template) = self.prepare(access, 1, Touch::AtomicWrite, lanes);
        let (mut olds, changes) = ([0; WARP_SIZE], self.machine.changes);
        for lane in lanes {
            let request = Request {
                lane,
                address: addresses[lane],
                reads: true,
                ..template
            };
            let operands = operands.map(|operand| self.row(operand)[lane]);
            self.machine.changes += u64::from(self.visit(&request, |bytes| {
                olds[lane] = read_word(bytes);
                write_word(bytes, update(olds[lane], operands, request.resolved().0))
            })?);
            self.synchronise(access, &request);
        }
        self.warp
            .write(self.group.frame, dest, lanes, |lane| olds[lane]);
        if changes == self.machine.changes {
            self.poll();
        }
        Ok(())
    }

    pub fn fence(&mut self, lanes: Lanes) {
        for lane in lanes {
            let thread = self.warp.as_threads(self.block.number, Lanes::only(lane));
            self.machine
                .order
                .fence(&mut self.warp.threads[lane].view, thread);
        }
    }

    /// A plain read through a generic address, on behalf of a built-in function.
    pub fn read_generic(&mut self, lane: usize, address: u64, size: usize) -> Outcome<u64> {
        let (touch, strength) = (Touch::Read, Strength::Plain);
        self.visit(
            &Request {
                lane,
                space: None,
                address,
                size,
                touch,
                strength,
                reads: true,
            },
            |bytes| read_word(bytes),
        )
    }

    fn poll(&mut self) {
        self.warp.has_polled = true;
        self.warp.fuel -= POLL_FUEL;
    }

    /// Works out the addresses, and counts what the warp's access costs.
    fn prepare(
        &mut self,
        access: &Access,
        elements: usize,
        touch: Touch,
        lanes: Lanes,
    ) -> (Row, Request) {
        let mask = low_bits(access.address_bits);
        let addresses = self
            .row(access.base)
            .map(|base| base.wrapping_add(access.offset) & mask);
        let size = access.element.bytes() * elements as u64;
        let lanes_in = |space| match access.space {
            Some(named) => Lanes(if named == space { lanes.0 } else { 0 }),
            None => lanes.such_that(|lane| address::split_generic(addresses[lane]).0 == space),
        };
        let (global, shared, counters) = (
            lanes_in(Space::Global),
            lanes_in(Space::Shared),
            &mut self.machine.counters,
        );
        if !global.is_empty() {
            let count = if touch.writes() {
                &mut counters.global_store_sectors
            } else {
                &mut counters.global_load_sectors
            };
            *count += sectors(&addresses, global);
        }
        if !shared.is_empty() {
            counters.shared_bank_conflicts += bank_conflicts(&addresses, shared, size);
        }
        let (space, strength) = (access.space, access.strength);
        (
            addresses,
            Request {
                lane: 0,
                space,
                address: 0,
                size: size as usize,
                touch,
                strength,
                reads: false,
            },
        )
    }

    /// Passes knowledge between threads through an atomic location.
    fn synchronise(&mut self, access: &Access, request: &Request) {
        let (space, address) = request.resolved();
        let location = (
            (space != Space::Global).then_some(self.block.number),
            address,
        );
        let releaser = access.releases.then(|| {
            self.warp
                .as_threads(self.block.number, Lanes::only(request.lane))
        });
        let (order, view) = (
            &mut self.machine.order,
            &mut self.warp.threads[request.lane].view,
        );
        if request.reads {
            order.atomic_read(view, location, access.acquires);
        }
        if request.touch.writes() {
            order.atomic_write(view, location, releaser, request.reads);
        }
    }

    #[inline]
    fn visit<T>(&mut self, request: &Request, visitor: impl FnOnce(&mut [u8]) -> T) -> Outcome<T> {
        match self.checked_bytes(request) {
            Ok(bytes) => Ok(visitor(bytes)),
            Err(violation) => Err(self.report(request, violation)),
        }
    }

    #[inline]
    fn checked_bytes(&mut self, request: &Request) -> Result<&mut [u8], Violation> {
        let &Request {
            lane, size, touch, ..
        } = request;
        let (space, address) = request.resolved();
        let fail = |kind| Err(Violation::Alone(kind));
        if address & (size as u64 - 1) != 0 {
            return fail(FaultKind::Misaligned);
        }
        let (job, order) = (&self.machine.job, &mut self.machine.order);
        let thread = &mut self.warp.threads[lane];
        let flat = self.warp.index * WARP_SIZE + lane;
        let record = Record::new(
            self.block.number,
            flat,
            self.group.pc,
            request.strength,
            order.now(),
        );
        let mut accessor = Accessor {
            record,
            touch,
            barrier: self.block.last_barrier,
            knows: thread.view.knows,
            order,
        };
        let race = |(earlier, touch)| Violation::Race(earlier, touch);
        match space {
            Space::Global | Space::Const => {
                let (number, offset) = address::split_global(address);
                let allocation = match self.machine.memory.for_kernel(number) {
                    Some(Some(allocation))
                        if request.space.is_none_or(|space| space == allocation.space) =>
                    {
                        allocation
                    }
                    Some(None) => return fail(FaultKind::UseAfterFree),
                    _ => return fail(FaultKind::OutOfBounds),
                };
                let range = within(offset, size, allocation.bytes.len())?;
                if allocation.space == Space::Global {
                    allocation
                        .shadow
                        .touch(range.start, size, &mut accessor)
                        .map_err(race)?;
                } else if touch.writes() {
                    return fail(FaultKind::ReadOnly);
                }
                Ok(&mut allocation.bytes[range])
            }
            Space::Shared => {
                let (number, offset) = address::split_shared(address);
                let Some(slot) = self.block.shared.get_mut(number) else {
                    return fail(FaultKind::OutOfBounds);
                };
                let shared = slot.get_or_insert_with(|| {
                    let size = shared_size(job, number);
                    SharedMemory {
                        bytes: vec![UNWRITTEN; size],
                        written: vec![false; size],
                        shadow: Shadow::new(size),
                    }
                });
                let range = within(offset, size, shared.bytes.len())?;
                shared
                    .shadow
                    .touch(range.start, size, &mut accessor)
                    .map_err(race)?;
                let written = &mut shared.written[range.clone()];
                if !request.reads {
                    written.fill(true);
                } else if written.iter().any(|written| !written) {
                    return fail(FaultKind::UnwrittenShared);
                }
                Ok(&mut shared.bytes[range])
            }
            Space::Param if address < address::STACK => {
                let range = within(
                    address as i64 - address::KERNEL_PARAMS as i64,
                    size,
                    job.params.len(),
                )?;
                if touch.writes() {
                    fail(FaultKind::ReadOnly)
                } else {
                    Ok(&mut self.machine.params[range])
                }
            }
            Space::Param | Space::Local | Space::Register => {
                let offset = address.wrapping_sub(address::STACK) as i64;
                Ok(&mut thread.stack[within(offset, size, self.group.frame.end_byte as usize)?])
            }
        }
    }

    #[cold]
    fn report(&mut self, request: &Request, violation: Violation) -> Box<Fault> {
        let plural = if request.size == 1 { "" } else { "s" };
        let detail = format!(
            "{} byte{plural} at {}",
            request.size,
            self.describe(request)
        );
        let action = request.touch.name();
        match violation {
            Violation::Alone(kind) => self.fault(kind, detail, action, request.lane),
            Violation::Race(earlier, touch) => {
                let mut fault = self.fault(FaultKind::Race, detail, action, request.lane);
                fault.sites.push(self.machine.job.site(
                    touch.name(),
                    earlier.block.into(),
                    earlier.thread(),
                    earlier.pc(),
                ));
                fault
            }
        }
    }

    fn describe(&mut self, request: &Request) -> String {
        let (space, address) = request.resolved();
        let job = &self.machine.job;
        match space {
            Space::Global | Space::Const => {
                let (number, offset) = address::split_global(address);
                match self.machine.memory.for_kernel(number) {
                    Some(Some(allocation)) => {
                        let name = allocation
                            .variable
                            .as_ref()
                            .map_or("a buffer".into(), |name| format!("`{name}`"));
                        let is_astray =
                            request.space.is_some_and(|space| space != allocation.space);
                        let remark = if is_astray {
                            " in another state space"
                        } else {
                            ""
                        };
                        format!(
                            "offset {offset} of {name} of {} bytes{remark}",
                            allocation.bytes.len()
                        )
                    }
                    Some(None) => format!("offset {offset} of a freed buffer"),
                    None => format!("address {address:#x}, which is in no buffer"),
                }
            }
            Space::Shared => match address::split_shared(address) {
                (number, offset) if number < job.program.shared.len() => {
                    format!(
                        "offset {offset} of {} of {} bytes",
                        job.program.shared[number].name,
                        shared_size(job, number)
                    )
                }
                _ => format!("shared address {address:#x}, which is in no variable"),
            },
            Space::Param if address < address::STACK => {
                let offset = address as i64 - address::KERNEL_PARAMS as i64;
                format!(
                    "offset {offset} of the kernel's {} bytes of parameters",
                    job.params.len()
                )
            }
            Space::Param | Space::Local | Space::Register => {
                let offset = address.wrapping_sub(address::STACK) as i64;
                format!(
                    "offset {offset} of the thread's stack of {} bytes",
                    self.group.frame.end_byte
                )
            }
        }
    }
}

fn shared_size(job: &Job, number: usize) -> usize {
    let is_dynamic = number == address::DYNAMIC_SHARED;
    if is_dynamic {
        job.shape.shared_bytes as usize
    } else {
        job.program.shared[number].size as usize
    }
}
