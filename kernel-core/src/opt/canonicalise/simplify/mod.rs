//! One forward walk that rebuilds a function from what is known at each point: constants, earlier
//! results, the bounds of integers, the conditions passed and the contents of memory.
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
use forwarding::Contents;
use peephole::Rewrite;
use value_table::ValueTable;

/// What is known outside the function.
pub struct Context<'a> {
    pub module: &'a Module,
    pub settings: &'a Settings,
    /// The kernel's parameters if this is the entry, and otherwise none.
    pub params: &'a [KernelParam],
    pub calls: Option<&'a mut CallFolder>,
}

impl<'a> Context<'a> {
    /// One in which no call folds.
    pub fn new(module: &'a Module, settings: &'a Settings, params: &'a [KernelParam]) -> Self {
        Context {
            module,
            settings,
            params,
            calls: None,
        }
    }
}

/// Says whether another walk may find more.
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
        memory: Contents::default(),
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
    memory: Contents,
    recurrences: &'a mut Recurrences,
    /// What stands for each value of the old code that is gone.
    replaced: Vec<Option<Operand>>,
    /// The new code of all open regions. A region takes its part when it ends.
    out: Region,
    open: Vec<Open>,
    /// The site of the instruction at hand.
    site: SiteId,
    may_find_more: bool,
}

impl Simplifier<'_> {
    /// Appends a region's new code to `out`, and says whether control reaches its end.
    fn region(&mut self, region: Region) -> bool {
        let mut insts = region.into_iter();
        while let Some(inst) = insts.next() {
            self.site = inst.site;
            let goes_on = match inst.op {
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
                _ => self.straight(inst),
            };
            if !goes_on {
                return false;
            }
        }
        true
    }

    fn straight(&mut self, mut inst: Inst) -> bool {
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

    /// Appends an instruction whose results are unknown, and says whether control goes on.
    fn keep(&mut self, inst: Inst) -> bool {
        if may_clobber_memory(&inst.op) {
            self.memory.forget_all();
        }
        inst.results
            .iter()
            .for_each(|&result| self.table.define(result));
        let goes_on = !inst.op.is_terminator();
        self.out.push(inst);
        goes_on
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

    /// Its new name, or the constant or side of a `Select` that it is here.
    fn resolve(&self, operand: Operand) -> Operand {
        let operand = self.rename(operand);
        self.table.sharpen(match self.table.definition(operand) {
            Some(&Op::Select(condition, a, b)) => match self.table.sharpen(condition) {
                Operand::Const(_, 0) => b,
                Operand::Const(..) => a,
                _ => operand,
            },
            _ => operand,
        })
    }

    /// The result of a pure operation. If that needs an instruction, it defines `name`.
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
                Some(Rewrite::Is(operand)) => return self.table.sharpen(operand),
                Some(Rewrite::Becomes(simpler)) => op = simpler,
                None => break,
            }
        }
        let bounds = self.table.bounds_of_result(&op, ty);
        if let Some(constant) = bounds.and_then(|bounds| bounds.as_constant(ty)) {
            return constant;
        }
        if let Some(earlier) = self.table.find(&op, ty) {
            return self.table.sharpen(earlier.into());
        }
        let result = name.unwrap_or_else(|| self.table.new_value(ty));
        self.table.define_as(result, &op, bounds);
        self.out.push(Inst {
            op,
            results: vec![result],
            site: self.site,
        });
        result.into()
    }
}
