//! Loads, stores and atomics of a group of lanes.

use super::execute::Executor;
use super::locate::Request;
use super::machine::Outcome;
use crate::check::{AccessKind, bank_conflicts, sectors};
use crate::number::{Type, low_bits};
use crate::program::{Access, Lanes, Register, Row, Source, Strength, Update, WARP_SIZE, address};
use crate::syntax::Space;

/// A thread that polls is probably waiting, so it spends its fuel faster and lets others run sooner.
const POLL_FUEL: i64 = 64;

#[inline]
pub fn read_word(bytes: &[u8]) -> u64 {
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

/// Which byte a 16-bit compare-and-swap would change, if just one. That is how PTX updates a byte.
fn lone_byte(access: &Access, [expected, new]: [u64; 2]) -> Option<u64> {
    let is_swap_of_pair = access.element == Type::B16;
    match ((expected ^ new) as u16).to_le_bytes() {
        [1..=255, 0] if is_swap_of_pair => Some(0),
        [0, 1..=255] if is_swap_of_pair => Some(1),
        _ => None,
    }
}

impl Executor<'_, '_> {
    pub fn load(&mut self, access: &Access, dests: &[Register], lanes: Lanes) -> Outcome {
        let (element, width) = (access.element, access.element.bytes() as usize);
        let is_plain = access.strength == Strength::Plain;
        let access_kind = if is_plain {
            AccessKind::Read
        } else {
            AccessKind::AtomicRead
        };
        let (addresses, template) = self.prepare(access, dests.len(), access_kind, lanes);
        // A kernel's parameter is the same for all, so one lane reads it.
        let is_uniform = matches!(
            (access.space, access.base),
            (Some(Space::Param), Source::Constant(_))
        ) && addresses[0] < address::STACK;
        let readers = if is_uniform {
            Lanes::only(lanes.first())
        } else {
            lanes
        };
        let mut loaded = [[0; 32]; WARP_SIZE];
        for lane in readers {
            let request = template.at(lane, addresses[lane]);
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
            if is_uniform {
                let value = value(lanes.first());
                self.write(dest, lanes, |_| value);
            } else {
                self.write(dest, lanes, value);
            }
        }
        if !is_plain {
            self.poll();
        }
        Ok(())
    }

    pub fn store(&mut self, access: &Access, values: &[Source], lanes: Lanes) -> Outcome {
        let is_plain = access.strength == Strength::Plain;
        let access_kind = if is_plain {
            AccessKind::Write
        } else {
            AccessKind::AtomicWrite
        };
        let (addresses, template) = self.prepare(access, values.len(), access_kind, lanes);
        let (mut words, width) = ([0; 8], access.element.bytes() as usize);
        for lane in lanes {
            let request = template.at(lane, addresses[lane]);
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
        let (addresses, mut template) = self.prepare(access, 1, AccessKind::AtomicWrite, lanes);
        template.reads = true;
        let (mut olds, changes) = ([0; WARP_SIZE], self.machine.changes);
        for lane in lanes {
            let request = template.at(lane, addresses[lane]);
            let operands = operands.map(|operand| self.row(operand)[lane]);
            let (checked, unchecked_bits) = match lone_byte(access, operands) {
                Some(byte) => self.one_of_pair(&request, byte),
                None => (request, 0),
            };
            let shift = 8 * (checked.address - request.address);
            self.machine.changes += u64::from(self.visit(&checked, |bytes| {
                olds[lane] = read_word(bytes) << shift | unchecked_bits;
                let new = update(olds[lane], operands, request.resolved().0);
                write_word(bytes, new >> shift)
            })?);
            self.synchronise(access, &request);
        }
        self.write(dest, lanes, |lane| olds[lane]);
        if changes == self.machine.changes {
            self.poll();
        }
        Ok(())
    }

    /// The request for one byte of `pair`, and the other byte's bits, in their place.
    fn one_of_pair(&mut self, pair: &Request, byte: u64) -> (Request, u64) {
        if !pair.address.is_multiple_of(2) {
            return (*pair, 0);
        }
        let at = |offset| Request {
            address: pair.address + offset,
            size: 1,
            ..*pair
        };
        (
            at(byte),
            u64::from(self.peek(&at(1 - byte))) << (8 * (1 - byte)),
        )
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
        let (access_kind, strength) = (AccessKind::Read, Strength::Plain);
        self.visit(
            &Request {
                lane,
                space: None,
                address,
                size,
                access_kind,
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
    pub fn prepare(
        &mut self,
        access: &Access,
        elements: usize,
        access_kind: AccessKind,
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
            let count = if access_kind.writes() {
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
                access_kind,
                strength,
                reads: !access_kind.writes(),
            },
        )
    }

    /// Orders threads through the location of an atomic access.
    fn synchronise(&mut self, access: &Access, request: &Request) {
        let (space, address) = request.resolved();
        let block = (space != Space::Global).then_some(self.block.number);
        let releaser = access.releases.then(|| {
            self.warp
                .as_threads(self.block.number, Lanes::only(request.lane))
        });
        let (order, view) = (
            &mut self.machine.order,
            &mut self.warp.threads[request.lane].view,
        );
        // Each byte of a pair may be an atomic of its own.
        for byte in 0..if request.size == 2 { 2 } else { 1 } {
            let location = (block, address + byte);
            if request.reads {
                order.atomic_read(view, location, access.acquires);
            }
            if request.access_kind.writes() {
                order.atomic_write(view, location, releaser, request.reads);
            }
        }
    }
}
