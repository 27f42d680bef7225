//! The instructions that treat a warp's registers as matrices.
//!
//! One register of all the lanes holds 8 x 8 numbers of 16 bits: lane `4 * line + pair` has that pair
//! of that line. A line is a row of A or a column of B.

use super::execute::Executor;
use super::locate::BlockState;
use super::machine::{Job, Outcome};
use super::warp::{Group, State, Warp};
use crate::FaultKind;
use crate::check::AccessKind;
use crate::number::{Format, Rounding};
use crate::program::{Access, Lanes, MatrixOp, Product, Register, Source};
use crate::syntax::Space;

/// Up to 16 x 16 numbers, by line.
type Lines = [[f32; 16]; 16];

impl Executor<'_, '_> {
    /// All 32 lanes are in the group.
    pub fn matrix(&mut self, op: &MatrixOp) -> Outcome {
        match op {
            MatrixOp::Product(product) => self.product(product),
            MatrixOp::Load {
                access,
                dests,
                transposes,
            } => self.load_matrices(access, dests, *transposes)?,
        }
        Ok(())
    }

    /// The manual leaves the order and the rounding open. This rounds each product and each sum to
    /// nearest, from the first column of A to the last.
    fn product(&mut self, product: &Product) {
        let a = self.unpack(&product.a, 2, product.format);
        let b = self.unpack(&product.b, 1, product.format);
        let depth = 8 * product.b.len();
        let sums = [0, 1, 2, 3].map(|element| *self.row(product.c[element]));
        for (element, &dest) in product.dests.iter().enumerate() {
            self.write(dest, Lanes::ALL, |lane| {
                let (row, column) = (lane / 4 + element / 2 * 8, lane % 4 * 2 + element % 2);
                let pairs = a[row].iter().zip(&b[column]).take(depth);
                let start = f32::from_bits(sums[element][lane] as u32);
                let sum = pairs.fold(start, |sum, (a, b)| sum + a * b);
                Format::Single.round(sum.into(), Rounding::NearestEven)
            });
        }
    }

    /// The registers go through `stacked` squares of lines, and then along the lines.
    fn unpack(&self, registers: &[Source], stacked: usize, format: Format) -> Lines {
        let mut lines = Lines::default();
        for (number, &register) in registers.iter().enumerate() {
            for (lane, &word) in self.row(register).iter().enumerate() {
                let line = &mut lines[number % stacked * 8 + lane / 4];
                let along = number / stacked * 8 + lane % 4 * 2;
                line[along] = format.value(word & 0xffff) as f32;
                line[along + 1] = format.value(word >> 16) as f32;
            }
        }
        lines
    }

    /// Lane `8 * matrix + row` gives the address of that row.
    fn load_matrices(&mut self, access: &Access, dests: &[Register], transposes: bool) -> Outcome {
        let providers = Lanes::ALL.such_that(|lane| lane < 8 * dests.len());
        let (addresses, template) = self.prepare(access, 8, AccessKind::Read, providers);
        let mut rows = [[0; 16]; 32];
        for lane in providers {
            let request = template.at(lane, addresses[lane]);
            if request.resolved().0 != Space::Shared {
                let detail = "a row of a matrix is not in shared memory";
                return Err(self.fault(FaultKind::OutOfBounds, detail, "read", lane));
            }
            self.visit(&request, |bytes| rows[lane].copy_from_slice(bytes))?;
        }
        for (rows, &dest) in rows.chunks(8).zip(dests) {
            let number = |line: usize, along: usize| {
                let (row, column) = if transposes {
                    (along, line)
                } else {
                    (line, along)
                };
                u64::from(u16::from_le_bytes(rows[row].as_chunks().0[column]))
            };
            self.write(dest, Lanes::ALL, |lane| {
                let (line, along) = (lane / 4, lane % 4 * 2);
                number(line, along) | number(line, along + 1) << 16
            });
        }
        Ok(())
    }
}

impl Warp {
    /// Resumes the lanes at a matrix instruction once all have arrived, and reports a lane that never will.
    pub fn check_gathering(&mut self, job: &Job, block: &BlockState) -> Outcome {
        let gathers = |group: &Group| group.state == State::Gathering;
        let Some(at) = self.groups.iter().position(gathers) else {
            return Ok(());
        };
        let Group { lanes, pc, .. } = self.groups[at];
        let Some(missing) = Lanes::ALL.without(lanes).next() else {
            self.groups[at].state = State::Ready;
            return Ok(());
        };
        if self.is_ready() {
            return Ok(());
        }
        let site = |action, lane, pc| self.site(job, action, block.index, lane, pc);
        let mut sites = vec![site("matrix instruction", lanes.first(), pc)];
        let why = match self.groups.iter().find(|group| group.lanes.has(missing)) {
            Some(other) => {
                sites.push(site("wait", missing, other.pc));
                "waits elsewhere"
            }
            None => "has ended or never ran",
        };
        let detail = format!("all 32 lanes must run this instruction, and lane {missing} {why}");
        Err(job.fault(FaultKind::PartialWarp, detail, sites))
    }
}
