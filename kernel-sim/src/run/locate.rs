//! Translates one lane's address to bytes, and makes every check of the access.

use super::execute::Executor;
use super::machine::{Job, Outcome};
use crate::check::{AccessKind, Accessor, Event, Record, Shadow};
use crate::memory::UNWRITTEN;
use crate::program::{Strength, WARP_SIZE, address};
use crate::syntax::Space;
use crate::{Checks, Fault, FaultKind};

/// What a byte of shared memory holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    Unwritten,
    Written,
    /// An asynchronous copy is on its way there.
    Copying,
}

struct SharedMemory {
    bytes: Vec<u8>,
    contents: Vec<Contents>,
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

    /// Says whether a copy is on its way to shared bytes, which have just passed the checks of a write.
    pub fn set_copying(&mut self, request: &Request, is_copying: bool) {
        let (number, offset) = address::split_shared(request.address);
        if let Some(shared) = &mut self.shared[number] {
            shared.contents[offset as usize..][..request.size].fill(match is_copying {
                true => Contents::Copying,
                false => Contents::Unwritten,
            });
        }
    }
}

/// One lane's access.
#[derive(Clone, Copy)]
pub struct Request {
    pub lane: usize,
    /// `None` for a generic address.
    pub space: Option<Space>,
    pub address: u64,
    pub size: usize,
    pub access_kind: AccessKind,
    pub strength: Strength,
    /// Whether the old value is used.
    pub reads: bool,
}

impl Request {
    /// The same access, by this lane at this address.
    #[inline]
    pub fn at(self, lane: usize, address: u64) -> Request {
        Request {
            lane,
            address,
            ..self
        }
    }

    #[inline]
    pub fn resolved(&self) -> (Space, u64) {
        self.space.map_or_else(
            || address::split_generic(self.address),
            |space| (space, self.address),
        )
    }
}

enum Violation {
    Alone(FaultKind),
    Race(Record, AccessKind),
    /// The access overlaps the destination of this copy.
    UnfinishedCopy(Record),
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
    #[inline]
    pub fn visit<T>(
        &mut self,
        request: &Request,
        visitor: impl FnOnce(&mut [u8]) -> T,
    ) -> Outcome<T> {
        match self.checked_bytes(request, self.machine.job.checks) {
            Ok(bytes) => Ok(visitor(bytes)),
            Err(violation) => Err(self.report(request, violation)),
        }
    }

    /// The first byte of a read that is not checked; zero outside any memory.
    pub fn peek(&mut self, request: &Request) -> u8 {
        let bytes = self.checked_bytes(request, Checks::Fatal);
        bytes.map_or(0, |bytes| bytes[0])
    }

    #[inline]
    fn checked_bytes(&mut self, request: &Request, checks: Checks) -> Result<&mut [u8], Violation> {
        let &Request {
            lane,
            size,
            access_kind,
            ..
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
            access_kind,
            barrier: self.block.last_barrier,
            latest: thread.view.latest,
            order,
        };
        let is_strict = checks == Checks::All;
        let mut check_race = |shadow: &mut Shadow, offset| match is_strict {
            true => shadow
                .record_access(offset, size, &mut accessor)
                .map_err(|(earlier, access_kind)| Violation::Race(earlier, access_kind)),
            false => Ok(()),
        };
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
                    check_race(&mut allocation.shadow, range.start)?;
                } else if access_kind.writes() {
                    return fail(FaultKind::ReadOnly);
                }
                Ok(&mut allocation.bytes[range])
            }
            Space::Shared => {
                let (number, offset) = address::split_shared(address);
                let Some(entry) = self.block.shared.get_mut(number) else {
                    return fail(FaultKind::OutOfBounds);
                };
                let shared = entry.get_or_insert_with(|| {
                    let size = shared_size(job, number);
                    SharedMemory {
                        bytes: vec![UNWRITTEN; size],
                        contents: vec![Contents::Unwritten; size],
                        shadow: Shadow::new(size),
                    }
                });
                let range = within(offset, size, shared.bytes.len())?;
                let contents = &mut shared.contents[range.clone()];
                let is_suspect = is_strict && contents.iter().any(|&is| is != Contents::Written);
                if is_suspect
                    && let Some(at) = contents.iter().position(|&is| is == Contents::Copying)
                {
                    let copy = shared.shadow.last_write(range.start + at);
                    return Err(Violation::UnfinishedCopy(copy));
                }
                check_race(&mut shared.shadow, range.start)?;
                if !request.reads {
                    contents.fill(Contents::Written);
                } else if is_suspect {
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
                if access_kind.writes() {
                    fail(FaultKind::ReadOnly)
                } else {
                    Ok(&mut self.machine.params[range])
                }
            }
            Space::Local if access_kind.is_atomic() => fail(FaultKind::LocalAtomic),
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
        let action = request.access_kind.name();
        let (kind, earlier) = match violation {
            Violation::Alone(kind) => (kind, None),
            Violation::Race(earlier, access_kind) => {
                (FaultKind::Race, Some((access_kind.name(), earlier)))
            }
            Violation::UnfinishedCopy(copy) => (FaultKind::UnfinishedCopy, Some(("copy", copy))),
        };
        let mut fault = self.fault(kind, detail, action, request.lane);
        fault.sites.extend(earlier.map(|(action, earlier)| {
            (self.machine.job).site(action, earlier.block.into(), earlier.thread(), earlier.pc())
        }));
        fault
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
                        let is_other_space =
                            request.space.is_some_and(|space| space != allocation.space);
                        let remark = if is_other_space {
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
