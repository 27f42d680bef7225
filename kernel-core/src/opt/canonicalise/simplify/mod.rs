//! The simplifier: one forward walk that rebuilds a function from what holds at each point.
//!
//! It is dominator-based global value numbering (GVN), like LLVM's `EarlyCSE`, with the local
//! rewrites of `InstCombine` and `SimplifyCFG` applied as each instruction is reached. In
//! structured code the dominator tree is the nesting of regions, so what a region teaches is undone
//! when it ends.
//!
//! | file | job |
//! | --- | --- |
//! | `value_table` | The scoped table of definitions, which eliminates common subexpressions. |
//! | `ranges` | Value ranges of results, from those of operands and from the limits of a launch. |
//! | `constraints` | Learns inequalities from the conditions passed, and decides later tests. |
//! | `peephole`, `casts` | Algebraic identities. |
//! | `forwarding` | Store-to-load forwarding and redundant-load elimination. |
//! | `calls` | Evaluates calls whose arguments are constants. |
//! | `branches`, `restructure`, `loops` | Control flow, block results and loop parameters. |
//!
//! ```text
//! %i = rem.u %x, 8                       %i = rem.u %x, 8
//! %inside = lt.u %i, 8                   store %p, %i
//! if %inside {} else { panic !m }  =>    return(%i)
//! store %p, %i
//! %y: i64 = load %p
//! return(%y)
//! ```
//!
//! The code that it leaves is as flat as it can be. An `If` with an arm that exits has no other
//! arm, and a `Block` starts at the first instruction that can leave it.

mod branches;
mod calls;
mod casts;
mod constraints;
mod forwarding;
mod loops;
mod peephole;
mod ranges;
mod restructure;
mod value_table;

pub use calls::CallFolder;
pub use loops::Recurrences;

use crate::analysis::{constant_fold, may_clobber_memory};
use crate::ir::*;
use crate::opt::Settings;
use branches::Open;
use forwarding::AvailableValues;
use peephole::Rewrite;
use value_table::ValueTable;

/// What the simplifier may use from outside the function.
pub struct Context<'a> {
    pub module: &'a Module,
    pub settings: &'a Settings,
    /// The kernel's parameters if this is the entry, and otherwise none.
    pub params: &'a [KernelParam],
    /// Set only in the `fold` stage, which evaluates calls.
    pub calls: Option<&'a mut CallFolder>,
}

impl<'a> Context<'a> {
    /// A context in which no call is evaluated.
    pub fn new(module: &'a Module, settings: &'a Settings, params: &'a [KernelParam]) -> Self {
        Context {
            module,
            settings,
            params,
            calls: None,
        }
    }
}

/// Returns whether another walk may find more.
pub fn simplify(
    function: &mut Function,
    context: &mut Context,
    recurrences: &mut Recurrences,
) -> bool {
    let body = std::mem::take(&mut function.body);
    let Some(site) = body.first().map(|inst| inst.site) else {
        return false;
    };
    let mut simplifier = Simplifier {
        module: context.module,
        calls: context.calls.as_deref_mut(),
        replaced: vec![None; function.values.len()],
        table: ValueTable::new(context.module, function, context.settings, context.params),
        memory: AvailableValues::default(),
        recurrences,
        out: Region::with_capacity(body.len()),
        open: Vec::new(),
        site,
        may_find_more: false,
    };
    simplifier.region(body);
    simplifier.table.function.body = simplifier.out;
    simplifier.may_find_more
}

struct Simplifier<'a> {
    module: &'a Module,
    calls: Option<&'a mut CallFolder>,
    table: ValueTable<'a>,
    memory: AvailableValues,
    recurrences: &'a mut Recurrences,
    /// The replacement of each value of the old code that has been removed.
    replaced: Vec<Option<Operand>>,
    /// The new code of all open regions. A region takes its part when it ends.
    out: Region,
    /// The constructs around the current instruction, outermost first.
    open: Vec<Open>,
    /// The site of the current instruction.
    site: SiteId,
    may_find_more: bool,
}

impl Simplifier<'_> {
    /// Appends a region's new code to `out`, and returns whether control reaches its end.
    fn region(&mut self, region: Region) -> bool {
        let mut insts = region.into_iter();
        while let Some(inst) = insts.next() {
            self.site = inst.site;
            let falls_through = match inst.op {
                Op::Block { label, body } => {
                    self.visit_block(label, body, inst.results, insts.as_slice().first())
                }
                Op::Loop {
                    label,
                    params,
                    init,
                    body,
                } => self.visit_loop(label, params, init, body),
                Op::If {
                    condition,
                    then,
                    otherwise,
                } => self.visit_if(condition, then, otherwise),
                Op::Break { label, args } => self.visit_break(label, args),
                Op::Continue { label, args } => self.visit_continue(label, args),
                _ => self.visit_inst(inst),
            };
            if !falls_through {
                return false;
            }
        }
        true
    }

    /// Simplifies an instruction that is not control flow, and returns whether control goes on.
    fn visit_inst(&mut self, mut inst: Inst) -> bool {
        inst.op
            .for_each_operand_mut(|operand| *operand = self.resolve(*operand));
        match inst.op {
            _ if inst.op.is_pure() => {
                let result = inst.results[0];
                let operand =
                    self.compute(inst.op, self.table.function.values[result], Some(result));
                self.replace(result, operand);
            }
            Op::Load {
                access: Access::Plain | Access::Racy,
                ..
            } => self.load(inst),
            Op::Store {
                access: Access::Plain | Access::Racy,
                ..
            } => self.store(inst),
            Op::Copy {
                size: Operand::Const(_, 0),
                ..
            } => {}
            Op::Gpu {
                op: GpuOp::InSpace(space),
                ref args,
            } if let Some(is_in) = self.table.memory(args[0]).is_in(space) => {
                self.replace(inst.results[0], Operand::bool(is_in))
            }
            Op::Call { .. } => self.call(inst),
            _ => return self.keep(inst),
        }
        true
    }

    /// Appends an instruction whose results are unknown, and returns whether control goes on.
    fn keep(&mut self, inst: Inst) -> bool {
        if may_clobber_memory(&inst.op) {
            self.memory.clear();
        }
        inst.results
            .iter()
            .for_each(|&result| self.table.define(result));
        let falls_through = !inst.op.is_terminator();
        self.out.push(inst);
        falls_through
    }

    fn replace(&mut self, value: Value, by: Operand) {
        self.replaced[index(value)] = Some(by);
    }

    /// The new name of an operand of the old code.
    fn rename(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) => self
                .replaced
                .get(index(value))
                .copied()
                .flatten()
                .unwrap_or(operand),
            _ => operand,
        }
    }

    /// Like `rename`, and also applies the conditions that hold here, which may fix the operand to
    /// a constant or to one side of a `Select`.
    fn resolve(&self, operand: Operand) -> Operand {
        let operand = self.rename(operand);
        self.table.refine(match self.table.definition(operand) {
            Some(&Op::Select(condition, a, b)) => match self.table.refine(condition) {
                Operand::Const(_, 0) => b,
                Operand::Const(..) => a,
                _ => operand,
            },
            _ => operand,
        })
    }

    /// The result of a pure operation, after folding, rewriting and value numbering. If it still
    /// needs an instruction, that instruction defines `name`.
    fn compute(&mut self, mut op: Op, ty: Type, name: Option<Value>) -> Operand {
        loop {
            let bits = |operand| match operand {
                Operand::Const(_, bits) => Some(bits),
                _ => None,
            };
            if let Some(bits) = constant_fold(self.table.function, &op, ty, bits) {
                return Operand::Const(ty, bits);
            }
            match self.rewrite(&op, ty) {
                Some(Rewrite::Is(operand)) => return self.table.refine(operand),
                Some(Rewrite::Becomes(simpler)) => op = simpler,
                None => break,
            }
        }
        let interval = self.table.interval_of_result(&op, ty);
        if let Some(constant) = interval.and_then(|interval| interval.as_constant(ty)) {
            return constant;
        }
        if let Some(earlier) = self.table.find(&op, ty) {
            return self.table.refine(earlier.into());
        }
        let result = name.unwrap_or_else(|| self.table.new_value(ty));
        self.table.define_as(result, &op, interval);
        self.out.push(Inst {
            op,
            results: vec![result],
            site: self.site,
        });
        result.into()
    }
}
