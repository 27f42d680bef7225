//! Thread coarsening: gives each GPU thread the work of several consecutive threads, so that their
//! accesses can merge into vector accesses.
//!
//! It applies to a *streaming* kernel, in which each thread touches only element `index()` of its
//! buffers, or addresses that all threads share, and does little arithmetic. The body is copied
//! `factor` times, and the copies are interleaved instruction by instruction, as the lanes of a
//! warp would run. They leave out the tests of `index()` against a length, which are made once for
//! the whole group. A group that fails that test runs the original body in a loop.
//!
//! ```text
//! i = index()                     i = index(), a multiple of 2
//! if i < n {                      if i + 2 <= min(threads, n) {
//!     a = load x[i]        =>         a0 = load x[i];  a1 = load x[i + 1]
//!     store y[i], a                   store y[i], a0;  store y[i + 1], a1
//! }                               } else {
//!                                     for i in i..min(i + 2, threads) { the original body }
//!                                 }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{constant_offset, contains, size};
use crate::ir::Sign::Unsigned;
use crate::ir::*;
use crate::opt::Settings;
use crate::opt::canonicalise::{Context, canonicalise};
use crate::opt::edit::{self, Builder, Copier, const_i32};

const MAX_FACTOR: u64 = 4;
/// The most instructions of a kernel that is considered.
const MAX_SIZE: usize = 160;
/// With more instructions than this for each access, registers matter more than vector accesses.
const MAX_SIZE_PER_ACCESS: usize = 12;

/// Returns the coarsened entry of a one-dimensional kernel and its factor, if coarsening pays.
pub fn run(kernel: &Kernel, settings: &Settings) -> Option<(Function, u32)> {
    let entry = &kernel.module.functions[kernel.entry];
    (size(&entry.body) <= MAX_SIZE && !contains(&entry.body, &prevents_coarsening)).then_some(())?;
    let mut in_range = entry.clone();
    let bounds = assume_in_range(&mut in_range);
    let mut context = Context::new(&kernel.module, settings, &kernel.params);
    canonicalise(&mut in_range, &mut context);
    let (last, code) = in_range.body.split_last()?;
    matches!(last.op, Op::Return(_)).then_some(())?;
    let (survey, factor) = plan(&in_range, code, settings.target.vector_access_bytes?)?;

    // `in_range` began as a copy of the entry, so it has the values and labels of both bodies.
    let (mut function, site) = (in_range.clone(), last.site);
    let (mut body, mut together) = (Region::new(), Region::new());
    let mut out = Builder::new(&mut function, &mut body, site);
    let [first, count] = [Query::Index, Query::ThreadCount].map(|query| {
        let wide = out.value(Type::I64, Op::Query(query));
        low_half(&mut out, wide)
    });
    let after = out.binary(BinaryOp::Add, first, const_i32(factor));
    let end = bounds.into_iter().fold(count, |least, bound| {
        let bound = low_half(&mut out, bound);
        out.binary(BinaryOp::Min(Unsigned), least, bound)
    });
    let is_whole = Op::Compare(Comparison::LessEqual(Unsigned), after, end);
    let is_whole = out.value(Type::Bool, is_whole);

    let mut copies = Builder::new(out.function, &mut together, site);
    interleave(&mut copies, code, &survey, first, factor);
    together.push(last.clone());
    (out.out).push(edit::branch(is_whole, true, together, Region::new(), site));
    let end = out.binary(BinaryOp::Min(Unsigned), after, count);
    one_by_one(&mut out, entry.body.clone(), first, end);
    function.body = body;
    Some((function, factor))
}

/// Whether an operation has effects that interleaving could reorder, needs memory that is private
/// to a thread, or depends on the size of a block.
fn prevents_coarsening(op: &Op) -> bool {
    use Query::{GlobalDim, GlobalIdx, Index, ThreadCount};
    let mut prevents = match op {
        Op::Query(Index | ThreadCount | GlobalIdx(Axis::X) | GlobalDim(Axis::X)) => false,
        Op::Query(_) => true,
        Op::Load { access, .. } | Op::Store { access, .. } => *access == Access::Atomic,
        Op::Block { .. } | Op::If { .. } | Op::Break { .. } | Op::Return(_) => false,
        _ => !op.is_pure(),
    };
    op.for_each_operand(|operand| {
        prevents |= matches!(operand, Operand::StackSlot(_) | Operand::Global(_))
    });
    prevents
}

/// How values depend on `index()`, found in one forward walk.
#[derive(Default)]
struct Survey {
    /// The values that equal `index()`, in any width.
    indices: FxHashSet<Operand>,
    /// The values that may differ between threads.
    varying: FxHashSet<Operand>,
    /// Each address within element `index()` of a buffer: the element's size, and the offset in it.
    elements: FxHashMap<Operand, (u64, u64)>,
}

impl Survey {
    fn visit(&mut self, function: &Function, inst: &Inst) {
        let mut varies = match inst.op {
            Op::Query(Query::Index | Query::GlobalIdx(_)) => true,
            Op::Load { access, .. } => access != Access::Plain,
            ref op => !op.is_pure(),
        };
        inst.op
            .for_each_operand(|operand| varies |= self.varying.contains(operand));
        if varies {
            self.varying.extend(edit::operands(&inst.results));
        }
        let [result] = inst.results[..] else { return };
        match inst.op {
            Op::Query(Query::Index | Query::GlobalIdx(_)) => _ = self.indices.insert(result.into()),
            Op::Cast(Cast::Truncate | Cast::Extend(_), from)
                if self.indices.contains(&from) && function.values[result].size() >= 4 =>
            {
                self.indices.insert(result.into());
            }
            Op::Offset {
                base: Operand::Value(base),
                index,
                stride,
                ..
            } if self.indices.contains(&index) && function.params.contains(&base) => {
                self.elements.insert(result.into(), (stride, 0));
            }
            ref op
                if let Some((base, bytes)) = constant_offset(op)
                    && let Some(&(stride, at)) = self.elements.get(&base) =>
            {
                (self.elements).insert(result.into(), (stride, at.wrapping_add(bytes)));
            }
            _ => {}
        }
    }
}

/// Makes each 32-bit test that `index()` is below a parameter pass, and returns those parameters.
fn assume_in_range(function: &mut Function) -> Vec<Operand> {
    // Maps each parameter, and its low half, to the parameter.
    let params = edit::operands(&function.params).into_iter();
    let mut params: FxHashMap<_, _> = params.map(|param| (param, param)).collect();
    let (mut survey, mut bounds) = (Survey::default(), Vec::new());
    let mut body = std::mem::take(&mut function.body);
    walk_mut(&mut body, &mut |inst| {
        survey.visit(function, inst);
        let (index, bound, truth) = match inst.op {
            Op::Cast(Cast::Truncate, from)
                if function.values[inst.results[0]] == Type::I32
                    && let Some(&param) = params.get(&from) =>
            {
                params.insert(inst.results[0].into(), param);
                return;
            }
            Op::Compare(Comparison::Less(Unsigned), index, bound) => (index, bound, true),
            Op::Compare(Comparison::LessEqual(Unsigned), bound, index) => (index, bound, false),
            _ => return,
        };
        if survey.indices.contains(&index)
            && function.type_of(bound) == Type::I32
            && let Some(&param) = params.get(&bound)
        {
            bounds.push(param);
            // The IR has no instruction for a constant, but this folds to one.
            inst.op = Op::Binary(BinaryOp::And, Operand::bool(truth), Operand::bool(true));
        }
    });
    function.body = body;
    bounds
}

/// Chooses the factor that fills a vector, if `code` is streaming and makes all its accesses
/// unconditionally.
fn plan(function: &Function, code: &[Inst], vector_bytes: u64) -> Option<(Survey, u32)> {
    let (mut survey, mut element_sizes) = (Survey::default(), Vec::new());
    let mut from_params: FxHashSet<_> = edit::operands(&function.params).into_iter().collect();
    let has_effect = |op: &Op| matches!(op, Op::Load { .. } | Op::Store { .. } | Op::Return(_));
    for inst in code {
        survey.visit(function, inst);
        match inst.op {
            Op::Offset { base, .. } if from_params.contains(&base) => {
                from_params.insert(inst.results[0].into());
            }
            Op::Load { address, .. }
                if from_params.contains(&address) && !survey.varying.contains(&address) => {}
            Op::Load { address, .. } | Op::Store { address, .. } => {
                let &(size, at) = survey.elements.get(&address)?;
                (at < size && size.is_power_of_two()).then_some(())?;
                element_sizes.push(size);
            }
            _ if contains(std::slice::from_ref(inst), &has_effect) => return None,
            _ => {}
        }
    }
    let factor = (vector_bytes / element_sizes.iter().max()?).min(MAX_FACTOR);
    let pays = factor > 1 && size(code) <= element_sizes.len() * MAX_SIZE_PER_ACCESS;
    pays.then_some((survey, factor as u32))
}

/// Appends each instruction of `code` once for each of the `factor` threads from `first`.
fn interleave(out: &mut Builder, code: &[Inst], survey: &Survey, first: Operand, factor: u32) {
    let mut copiers: Vec<_> = (0..factor).map(|_| Copier::default()).collect();
    for inst in code {
        for thread in 0..copiers.len() {
            let mut copy = copiers[thread].copy(out.function, std::slice::from_ref(inst));
            // A constant distance from the first thread's address shows that they are adjacent.
            if let Op::Offset { index, stride, .. } = inst.op
                && thread > 0
                && survey.indices.contains(&index)
                && survey.elements.contains_key(&inst.results[0].into())
            {
                let base = copiers[0].operand(inst.results[0].into());
                copy[0].op = edit::byte_offset(base, thread as u64 * stride, false);
            }
            let index = out.binary(BinaryOp::Add, first, const_i32(thread as u32));
            replace_index(&mut copy, index);
            out.out.extend(copy);
        }
    }
}

/// Appends a loop that runs `original` for each thread in `first..end`, which is not empty.
fn one_by_one(out: &mut Builder, mut original: Region, first: Operand, end: Operand) {
    let (function, site) = (&mut *out.function, out.site);
    let (label, done) = (function.new_label(), function.new_label());
    let index = function.values.alloc(Type::I32);
    replace_index(&mut original, index.into());
    walk_mut(&mut original, &mut |inst| {
        if matches!(inst.op, Op::Return(_)) {
            *inst = edit::break_to(done, Vec::new(), inst.site);
        }
    });
    let mut body = vec![edit::block(done, original, Vec::new(), site)];
    let mut latch = Builder::new(function, &mut body, site);
    let next = latch.binary(BinaryOp::Add, index.into(), const_i32(1));
    let has_next = latch.less(Unsigned, next, end);
    let leave = vec![edit::statement(Op::Return(Vec::new()), site)];
    body.push(edit::branch(has_next, false, leave, Region::new(), site));
    let args = vec![next];
    body.push(edit::statement(Op::Continue { label, args }, site));
    let op = Op::Loop {
        label,
        params: vec![index],
        init: vec![first],
        body,
    };
    out.out.push(edit::statement(op, site));
    function.loop_requests.push((label, LoopRequest::NoUnroll));
}

fn low_half(out: &mut Builder, number: Operand) -> Operand {
    match out.function.type_of(number) {
        Type::I32 => number,
        _ => out.value(Type::I32, Op::Cast(Cast::Truncate, number)),
    }
}

/// Makes `index()` give the `I32` `index` throughout `code`.
fn replace_index(code: &mut [Inst], index: Operand) {
    walk_mut(code, &mut |inst| {
        if matches!(inst.op, Op::Query(Query::Index | Query::GlobalIdx(_))) {
            inst.op = Op::Cast(Cast::Extend(Unsigned), index);
        }
    });
}
