//! Finds what a kernel does with the old contents of a buffer, which tells the buffers that it
//! overwrites from those that it updates in place.
//!
//! This is definite assignment, over the bytes of one element. A path carries the bytes that it has
//! written, paths that meet keep what both wrote, and a read of any other byte sees old contents:
//!
//! ```text
//! *x = [1, 2];                   Replaces
//! x[0] = 1;                      WritesFirst
//! if first { *x = 0 } *x += 1;   MayWriteFirst: one of the two paths reads old contents
//! x[0] = 1; x[1] += 2;           Keeps: every path does
//! ```
//!
//! `Replaces` is proved. The others are estimates: they take every loop to run, and a write at an
//! unknown place to cover what is read later.
//!
//! It follows the addresses of one parameter itself, rather than through `Provenance`, because it
//! needs each one's offset in an element, and the point on each path where it merges with another.

use std::ops::BitAnd;

use rustc_hash::{FxHashMap, FxHashSet};

use super::CallGraph;
use crate::BufferUse;
use crate::ir::*;

/// The analysis of one kernel.
pub struct BufferUses<'a> {
    entry: &'a Function,
    loop_entry_tests: FxHashSet<Operand>,
    callees: Summaries,
}

/// By function and parameter.
type Summaries = FxHashMap<(FuncId, usize), Summary>;

/// What a function does through one pointer parameter.
#[derive(Clone, Copy, Default)]
struct Summary {
    reads_old: ReadsOld,
    written_anywhere: Bytes,
    at_returns: Written,
}

/// How likely code is to read old contents, least first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum ReadsOld {
    /// It reads only bytes in [`Written::surely`].
    #[default]
    Never,
    /// It reads only bytes in [`Written::likely`].
    Unlikely,
    /// It reads only bytes that earlier code writes on some path.
    OnSomePaths,
    Likely,
}

/// One bit for each byte of an element.
type Bytes = u64;

/// What a path has written.
#[derive(Clone, Copy, Default)]
struct Written {
    surely: Bytes,
    likely: Bytes,
}

impl Written {
    const UNREACHABLE: Written = Written {
        surely: !0,
        likely: !0,
    };
}

impl BitAnd for Written {
    type Output = Written;

    fn bitand(self, other: Written) -> Written {
        Written {
            surely: self.surely & other.surely,
            likely: self.likely & other.likely,
        }
    }
}

impl BufferUses<'_> {
    pub fn new(kernel: &Kernel) -> BufferUses<'_> {
        let mut callees = Summaries::default();
        let graph = CallGraph::new(kernel);
        for id in graph.bottom_up().filter(|&id| id != kernel.entry) {
            let function = &kernel.module.functions[id];
            let entry_tests = loop_entry_tests(function);
            for (index, &param) in function.params.iter().enumerate() {
                if function.type_of(param.into()) == Type::Ptr {
                    let summary = summarise(function, &entry_tests, index, None, &callees);
                    callees.insert((id, index), summary);
                }
            }
        }
        let entry = &kernel.module.functions[kernel.entry];
        BufferUses {
            entry,
            loop_entry_tests: loop_entry_tests(entry),
            callees,
        }
    }

    /// For the buffer in the kernel's parameter `param`. `Replaces` speaks of one element, so it
    /// holds of the buffer only if each thread has one.
    pub fn of(&self, param: usize, element_size: u64) -> BufferUse {
        let size = Some(element_size).filter(|size| (1..=Bytes::BITS.into()).contains(size));
        let summary = summarise(
            self.entry,
            &self.loop_entry_tests,
            param,
            size,
            &self.callees,
        );
        let is_whole = |size| u64::from(summary.at_returns.surely.trailing_ones()) >= size;
        match summary.reads_old {
            _ if summary.written_anywhere == 0 => BufferUse::Keeps,
            ReadsOld::Never if size.is_some_and(is_whole) => BufferUse::Replaces,
            ReadsOld::Never | ReadsOld::Unlikely => BufferUse::WritesFirst,
            ReadsOld::OnSomePaths => BufferUse::MayWriteFirst,
            ReadsOld::Likely => BufferUse::Keeps,
        }
    }
}

/// Without an element size, every access is at an unknown place.
fn summarise(
    function: &Function,
    loop_entry_tests: &FxHashSet<Operand>,
    param: usize,
    size: Option<u64>,
    callees: &Summaries,
) -> Summary {
    let mut walker = Walker {
        function,
        callees,
        size: size.unwrap_or(1),
        offsets: FxHashMap::from_iter([(function.params[param].into(), size.and(Some(0)))]),
        blocks: FxHashMap::default(),
        loop_entry_tests,
        open_loops: 0,
        exits: Vec::new(),
        summary: Summary::default(),
    };
    let end = walker.region(&function.body, Written::default());
    let at_returns = (walker.exits.iter()).fold(end, |all, exit| all & exit.written);
    Summary {
        at_returns,
        ..walker.summary
    }
}

/// The forward walk over one function, for one parameter.
struct Walker<'a> {
    function: &'a Function,
    callees: &'a Summaries,
    size: u64,
    /// The addresses made from the parameter, and how far into an element each is, if that is
    /// known.
    offsets: FxHashMap<Operand, Option<u64>>,
    /// Each block's results, and how many loops are around it.
    blocks: FxHashMap<Label, (&'a [Value], usize)>,
    loop_entry_tests: &'a FxHashSet<Operand>,
    open_loops: usize,
    /// The paths that have yet to reach the end of their block or function.
    exits: Vec<Exit>,
    summary: Summary,
}

struct Exit {
    /// `None` for a return.
    to: Option<Label>,
    written: Written,
    /// Whether it leaves or bypasses a loop. Loops are taken to run, so the writes that this path
    /// skips still count as likely.
    skips_loop: bool,
}

impl<'a> Walker<'a> {
    /// What is written at the region's end.
    fn region(&mut self, region: &'a [Inst], mut written: Written) -> Written {
        for inst in region {
            written = self.instruction(inst, written);
            if inst.op.is_terminator() {
                return Written::UNREACHABLE;
            }
        }
        written
    }

    fn instruction(&mut self, inst: &'a Inst, written: Written) -> Written {
        match inst.op {
            Op::Offset {
                base,
                index,
                stride,
                ..
            } => self.offset(inst.results[0], base, index, stride),
            Op::Select(_, a, b) => self.merge(&[inst.results[0]; 2], &[a, b], written),
            Op::Compare(..) => {}
            Op::Load { address, .. } => {
                let len = self.function.type_of(inst.results[0].into()).size();
                self.read(address, Some(len), written);
            }
            Op::Store { address, value, .. } => {
                self.read(value, None, written);
                return self.write(address, Some(self.function.type_of(value).size()), written);
            }
            Op::Copy { to, from, size, .. } => {
                let len = match size {
                    Operand::Const(_, len) => Some(len as u64),
                    _ => None,
                };
                self.read(from, len, written);
                return self.write(to, len, written);
            }
            Op::Call { callee, ref args } => return self.call(callee, args, written),
            Op::If {
                condition,
                ref then,
                ref otherwise,
            } => return self.branch(condition, [then, otherwise], written),
            Op::Block { label, ref body } => {
                self.blocks.insert(label, (&inst.results, self.open_loops));
                let first = self.exits.len();
                let end = self.region(body, written);
                let breaks = (self.exits).extract_if(first.., |exit| exit.to == Some(label));
                return breaks.fold(end, |all, exit| all & exit.written);
            }
            Op::Loop {
                ref params,
                ref init,
                ref body,
                ..
            } => {
                self.merge(params, init, written);
                // One pass is enough, as later iterations start with more written than the first.
                self.open_loops += 1;
                self.region(body, written);
                self.open_loops -= 1;
            }
            Op::Break { label, ref args } => {
                self.merge(self.blocks[&label].0, args, written);
                self.exit(Some(label), written);
            }
            Op::Continue { ref args, .. } => self.merge(&[], args, written),
            Op::Return(ref values) => {
                (values.iter()).for_each(|&value| self.read(value, None, written));
                self.exit(None, written);
            }
            // An address that goes anywhere else, such as to inline PTX, may be read there.
            ref other => other.for_each_operand(|&operand| self.read(operand, None, written)),
        }
        written
    }

    fn branch(&mut self, condition: Operand, arms: [&'a Region; 2], written: Written) -> Written {
        let (first, is_entry_test) = (self.exits.len(), self.loop_entry_tests.contains(&condition));
        let [then, otherwise] = arms.map(|arm| self.region(arm, written));
        let mut both = then & otherwise;
        if is_entry_test {
            (self.exits[first..].iter_mut()).for_each(|exit| exit.skips_loop = true);
            if arms.iter().all(|arm| falls_through(arm)) {
                both.likely = then.likely | otherwise.likely;
            }
        }
        both
    }

    fn exit(&mut self, to: Option<Label>, written: Written) {
        self.exits.push(Exit {
            to,
            written,
            skips_loop: self.open_loops > to.map_or(0, |label| self.blocks[&label].1),
        });
    }

    fn call(&mut self, callee: FuncId, args: &[Operand], mut written: Written) -> Written {
        let before = written;
        for (index, &arg) in args.iter().enumerate() {
            if !self.offsets.contains_key(&arg) {
                continue;
            }
            // A recursive call has no summary yet.
            let Some(callee) = self.callees.get(&(callee, index)) else {
                self.note_read(arg, None, before, ReadsOld::OnSomePaths);
                continue;
            };
            self.note_read(arg, None, before, callee.reads_old);
            self.note_write(callee.written_anywhere);
            written.likely |= callee.at_returns.likely;
        }
        written
    }

    fn offset(&mut self, result: Value, base: Operand, index: Operand, stride: u64) {
        let Some(&at) = self.offsets.get(&base) else {
            return;
        };
        let step = match index {
            Operand::Const(_, count) => Some(i128::from(count as i64) * i128::from(stride)),
            _ => stride.is_multiple_of(self.size).then_some(0),
        };
        let moved =
            |(at, step): (u64, i128)| (i128::from(at) + step).rem_euclid(self.size.into()) as u64;
        self.offsets.insert(result.into(), at.zip(step).map(moved));
    }

    /// Follows addresses into values that may also hold others. The proof does not follow them.
    fn merge(&mut self, results: &[Value], sources: &[Operand], written: Written) {
        for (index, source) in sources.iter().enumerate() {
            if self.offsets.contains_key(source) {
                self.note_read(*source, None, written, ReadsOld::Unlikely);
                (self.offsets).extend(results.get(index).map(|&result| (result.into(), None)));
            }
        }
    }

    fn read(&mut self, address: Operand, len: Option<u64>, written: Written) {
        self.note_read(address, len, written, ReadsOld::Likely);
    }

    fn note_read(&mut self, address: Operand, len: Option<u64>, written: Written, most: ReadsOld) {
        let Some(&at) = self.offsets.get(&address) else {
            return;
        };
        let bytes = self.bytes(at, len);
        let is_in = |set: Bytes| bytes.map_or(set != 0, |bytes| bytes & !set == 0);
        let is_whole = u64::from(written.surely.trailing_ones()) >= self.size;
        let reads_old = if is_whole || bytes.is_some() && is_in(written.surely) {
            ReadsOld::Never
        } else if is_in(written.likely) {
            ReadsOld::Unlikely
        } else if is_in(self.summary.written_anywhere) {
            ReadsOld::OnSomePaths
        } else {
            ReadsOld::Likely
        };
        self.summary.reads_old = self.summary.reads_old.max(reads_old.min(most));
    }

    fn write(&mut self, address: Operand, len: Option<u64>, mut written: Written) -> Written {
        if let Some(&at) = self.offsets.get(&address) {
            let bytes = self.bytes(at, len);
            written.surely |= bytes.unwrap_or(0);
            written.likely |= bytes.unwrap_or(!0);
            self.note_write(bytes.unwrap_or(!0));
        }
        written
    }

    fn note_write(&mut self, bytes: Bytes) {
        self.summary.written_anywhere |= bytes;
        for exit in self.exits.iter_mut().filter(|exit| exit.skips_loop) {
            exit.written.likely |= bytes;
        }
    }

    /// The bytes of an access, if it is known to lie within one element.
    fn bytes(&self, at: Option<u64>, len: Option<u64>) -> Option<Bytes> {
        let (at, len) = at.zip(len).filter(|&(at, len)| len <= self.size - at)?;
        Some(!Bytes::MAX.unbounded_shl(len as u32) << at)
    }
}

/// The comparisons that probably decide whether a loop runs at all, such as `n == 0`: those of a
/// value at which some loop starts or stops.
fn loop_entry_tests(function: &Function) -> FxHashSet<Operand> {
    let (mut counters, mut bounds) = (FxHashSet::default(), FxHashSet::default());
    let mut comparisons = Vec::new();
    walk(&function.body, &mut |inst| match inst.op {
        Op::Loop {
            ref params,
            ref init,
            ..
        } => {
            counters.extend(params.iter().map(|&param| Operand::from(param)));
            bounds.extend(init.iter().copied());
        }
        Op::Compare(_, a, b) => {
            bounds.extend(counters.contains(&a).then_some(b));
            bounds.extend(counters.contains(&b).then_some(a));
            comparisons.push((inst.results[0], [a, b]));
        }
        _ => {}
    });
    bounds.retain(|bound| !matches!(bound, Operand::Const(..)));
    comparisons.retain(|(_, sides)| sides.iter().any(|side| bounds.contains(side)));
    (comparisons.into_iter().map(|(result, _)| result.into())).collect()
}
