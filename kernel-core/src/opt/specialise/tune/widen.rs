//! Gives each GPU thread several neighbours' work in a kernel that only streams through memory, so
//! that it moves up to 16 bytes at a time.
//!
//! The neighbours run in step, one instruction at a time, as the lanes of a warp would.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{constant_offset, contains, size};
use crate::ir::*;
use crate::opt::edit::{self, Builder, Copier};

const MAX_THREADS_EACH: u64 = 4;
/// With more arithmetic than this for each access, registers matter more than the width of accesses.
const MAX_SIZE_PER_ACCESS: usize = 12;
pub const MAX_SIZE: usize = 160;

/// The values that are `index()`, in any width, and those that are the same in every thread.
#[derive(Default)]
struct Survey {
    indices: FxHashSet<Operand>,
    varying: FxHashSet<Operand>,
    /// Each address in a buffer's element `index()`: the element's size and the place in it.
    elements: FxHashMap<Operand, (u64, u64)>,
}

impl Survey {
    fn note(&mut self, function: &Function, inst: &Inst) {
        let mut varies = !inst.op.is_pure()
            && !matches!(
                inst.op,
                Op::Load {
                    access: Access::Plain,
                    ..
                }
            );
        inst.op
            .for_each_operand(|operand| varies |= self.varying.contains(operand));
        let result = inst.results.first().map(|&result| Operand::from(result));
        match inst.op {
            Op::Query(Query::Index | Query::GlobalIdx(_)) => {
                varies = true;
                self.indices.extend(result);
            }
            Op::Cast(Cast::Truncate | Cast::Extend(_), from)
                if self.indices.contains(&from) && function.values[inst.results[0]].size() >= 4 =>
            {
                self.indices.extend(result);
            }
            Op::Offset {
                base,
                index,
                stride,
                ..
            } if self.indices.contains(&index) => {
                let is_buffer = edit::operands(&function.params).contains(&base);
                self.elements.extend(
                    result
                        .filter(|_| is_buffer)
                        .map(|result| (result, (stride, 0))),
                );
            }
            ref op
                if let Some((base, bytes)) = constant_offset(op)
                    && let Some(&(stride, at)) = self.elements.get(&base) =>
            {
                self.elements
                    .extend(result.map(|result| (result, (stride, at.wrapping_add(bytes)))));
            }
            _ => {}
        }
        self.varying
            .extend(edit::operands(&inst.results).into_iter().filter(|_| varies));
    }
}

fn rules_out(op: &Op) -> bool {
    match op {
        Op::Query(query) => !matches!(
            query,
            Query::Index
                | Query::ThreadCount
                | Query::GlobalIdx(Axis::X)
                | Query::GlobalDim(Axis::X)
        ),
        Op::Load { access, .. } | Op::Store { access, .. } => *access == Access::Atomic,
        Op::Block { .. } | Op::If { .. } | Op::Break { .. } | Op::Return(_) => false,
        _ => !op.is_pure(),
    }
}

/// Decides, in a copy of the entry, each test that `index()` is below a parameter. Gives those parameters.
pub fn assume_in_range(function: &mut Function) -> Option<Vec<Operand>> {
    let mut uses_memory_of_its_own = false;
    walk(&function.body, &mut |inst| {
        inst.op.for_each_operand(|operand| {
            uses_memory_of_its_own |= matches!(operand, Operand::Slot(_) | Operand::Global(_))
        });
    });
    if uses_memory_of_its_own || contains(&function.body, &rules_out) {
        return None;
    }
    let mut arguments: FxHashMap<Operand, Operand> = edit::operands(&function.params)
        .into_iter()
        .map(|param| (param, param))
        .collect();
    let (mut survey, mut ends, mut body) = (
        Survey::default(),
        Vec::new(),
        std::mem::take(&mut function.body),
    );
    walk_mut(&mut body, &mut |inst| {
        survey.note(function, inst);
        let (index, end, is_below) = match inst.op {
            Op::Cast(Cast::Truncate, from)
                if function.values[inst.results[0]] == Type::I32
                    && let Some(&param) = arguments.get(&from) =>
            {
                arguments.insert(inst.results[0].into(), param);
                return;
            }
            Op::Compare(Comparison::Less(Sign::Unsigned), index, end) => (index, end, true),
            Op::Compare(Comparison::LessEqual(Sign::Unsigned), end, index) => (index, end, false),
            _ => return,
        };
        if let Some(&param) = arguments
            .get(&end)
            .filter(|_| survey.indices.contains(&index) && function.type_of(end) == Type::I32)
        {
            ends.push(param);
            inst.op = Op::Binary(BinaryOp::And, Operand::bool(is_below), Operand::bool(true));
        }
    });
    function.body = body;
    Some(ends)
}

/// Widens `function`, given its `streaming` copy and that copy's `ends`, once it has been cleaned.
/// Says how many threads each GPU thread stands for.
pub fn run(
    function: &mut Function,
    streaming: &Function,
    ends: &[Operand],
    vector_bytes: u64,
) -> Option<u32> {
    let (
        Inst {
            op: Op::Return(_),
            site,
            ..
        },
        code,
    ) = streaming.body.split_last()?
    else {
        return None;
    };
    let (survey, threads_each) = plan(streaming, code, vector_bytes)?;
    let site = *site;
    let single = std::mem::take(&mut function.body);
    let (mut body, mut together) = (Region::new(), Region::new());
    let mut builder = Builder {
        function,
        out: &mut body,
        site,
    };
    let [first, count] = [Query::Index, Query::ThreadCount].map(|query| {
        let wide = builder.value(Type::I64, Op::Query(query));
        narrowed(&mut builder, wide)
    });
    let after = builder.value(
        Type::I32,
        Op::Binary(BinaryOp::Add, first, word(threads_each.into())),
    );
    let end = ends.iter().fold(count, |least, &end| {
        let end = narrowed(&mut builder, end);
        builder.value(
            Type::I32,
            Op::Binary(BinaryOp::Min(Sign::Unsigned), least, end),
        )
    });
    let is_whole = builder.value(
        Type::Bool,
        Op::Compare(Comparison::LessEqual(Sign::Unsigned), after, end),
    );

    let params = edit::operands(&function.params);
    let mut copiers: Vec<_> = (0..threads_each)
        .map(|_| Copier::replacing(&streaming.params, &params))
        .collect();
    for inst in code {
        for neighbour in 0..copiers.len() {
            let mut copy =
                copiers[neighbour].copy_from(Some(streaming), function, std::slice::from_ref(inst));
            // As a constant distance from the first, which shows that they are adjacent.
            if let Op::Offset { index, stride, .. } = inst.op
                && neighbour > 0
                && survey.indices.contains(&index)
                && survey.elements.contains_key(&inst.results[0].into())
            {
                copy[0].op = edit::byte_offset(
                    copiers[0].operand(inst.results[0].into()),
                    neighbour as u64 * stride,
                    false,
                );
            }
            let mut builder = Builder {
                function,
                out: &mut together,
                site,
            };
            let index = builder.value(
                Type::I32,
                Op::Binary(BinaryOp::Add, first, word(neighbour as u64)),
            );
            answer_index(&mut copy, index);
            together.extend(copy);
        }
    }
    together.push(edit::statement(Op::Return(Vec::new()), site));
    body.push(edit::branch(is_whole, true, together, Region::new(), site));
    one_by_one(function, single, [first, after, count], &mut body, site);
    function.body = body;
    Some(threads_each)
}

fn word(value: u64) -> Operand {
    Operand::constant(Type::I32, value.into())
}

fn narrowed(builder: &mut Builder, number: Operand) -> Operand {
    match builder.function.type_of(number) {
        Type::I32 => number,
        _ => builder.value(Type::I32, Op::Cast(Cast::Truncate, number)),
    }
}

fn answer_index(code: &mut [Inst], index: Operand) {
    walk_mut(code, &mut |inst| {
        if matches!(inst.op, Op::Query(Query::Index | Query::GlobalIdx(_))) {
            inst.op = Op::Cast(Cast::Extend(Sign::Unsigned), index);
        }
    });
}

/// Succeeds if every thread makes the same accesses, each to its own element or to one that all share.
fn plan(function: &Function, code: &[Inst], vector_bytes: u64) -> Option<(Survey, u32)> {
    let (mut survey, mut strides) = (Survey::default(), Vec::new());
    let mut in_parameters: FxHashSet<_> = edit::operands(&function.params).into_iter().collect();
    for inst in code {
        survey.note(function, inst);
        match inst.op {
            Op::Offset { base, .. } if in_parameters.contains(&base) => {
                in_parameters.insert(inst.results[0].into());
            }
            Op::Load { address, .. }
                if in_parameters.contains(&address) && !survey.varying.contains(&address) => {}
            Op::Load { address, .. } | Op::Store { address, .. } => {
                let &(stride, at) = survey.elements.get(&address)?;
                (at < stride && stride.is_power_of_two()).then_some(())?;
                strides.push(stride);
            }
            _ if contains(std::slice::from_ref(inst), &|op| {
                matches!(op, Op::Load { .. } | Op::Store { .. } | Op::Return(_))
            }) =>
            {
                return None;
            }
            _ => {}
        }
    }
    let threads_each = (vector_bytes / strides.iter().max()?).min(MAX_THREADS_EACH);
    let pays = threads_each > 1 && size(code) <= strides.len() * MAX_SIZE_PER_ACCESS;
    pays.then_some((survey, threads_each as u32))
}

/// Appends a loop that runs `single` for each thread from `first` that is below `after` and `count`.
fn one_by_one(
    function: &mut Function,
    mut single: Region,
    [first, after, count]: [Operand; 3],
    out: &mut Region,
    site: SiteId,
) {
    let (again, done, index) = (
        function.new_label(),
        function.new_label(),
        function.values.alloc(Type::I32),
    );
    answer_index(&mut single, index.into());
    walk_mut(&mut single, &mut |inst| {
        if matches!(inst.op, Op::Return(_)) {
            inst.op = Op::Break {
                label: done,
                args: Vec::new(),
            };
        }
    });
    let end = Builder {
        function,
        out,
        site,
    }
    .value(
        Type::I32,
        Op::Binary(BinaryOp::Min(Sign::Unsigned), after, count),
    );
    let mut body = vec![edit::block(done, single, Vec::new(), site)];
    let mut builder = Builder {
        function,
        out: &mut body,
        site,
    };
    let next = builder.value(Type::I32, Op::Binary(BinaryOp::Add, index.into(), word(1)));
    let has_next = builder.value(
        Type::Bool,
        Op::Compare(Comparison::Less(Sign::Unsigned), next, end),
    );
    let leave = vec![edit::statement(Op::Return(Vec::new()), site)];
    body.push(edit::branch(has_next, false, leave, Region::new(), site));
    body.push(edit::statement(
        Op::Continue {
            label: again,
            args: vec![next],
        },
        site,
    ));
    out.push(edit::statement(
        Op::Loop {
            label: again,
            params: vec![index],
            init: vec![first],
            body,
        },
        site,
    ));
    function.unrolling.push((again, Unrolling::Never));
}
