//! The body of a function, as one thread runs it.

use std::cell::OnceCell;

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use super::element_loops::ElementLoop;
use super::{Arithmetic, ImplicitArgs, ImplicitParam, Machine, Panic, PanicStrategy, Program};
use crate::analysis::{Provenance, has_conditional_access};
use crate::ir::*;
use crate::target::llvm::{Builder, Join, Likelihood, LineTable, LoopHint, Val, Variable};

/// The ways out of a body, for its owner to complete.
pub struct Exits<'c> {
    pub returned: Join<'c>,
    /// Reached only where panics unwind.
    pub panicked: Join<'c>,
}

impl<'c> Exits<'c> {
    pub fn new(b: &Builder<'c>) -> Exits<'c> {
        Exits {
            returned: Join::new(b),
            panicked: Join::new(b),
        }
    }
}

/// The operands of an operation, in order.
pub fn operands(op: &Op) -> Vec<Operand> {
    let mut operands = Vec::with_capacity(3);
    op.for_each_operand(|&operand| operands.push(operand));
    operands
}

impl<'a, 'c> Program<'a, 'c> {
    /// Writes a body at the cursor.
    pub fn lower(
        &self,
        id: FuncId,
        machine: &mut dyn Machine<'c>,
        lines: Option<&mut LineTable<'a, 'c>>,
        args: &[Val<'c>],
        implicit: &ImplicitArgs<'c>,
    ) -> Exits<'c> {
        let function = &self.summary.kernel.module.functions[id];
        let mut body = Body {
            b: self.b,
            program: self,
            arithmetic: Arithmetic::new(self.b, self.lowering),
            id,
            function,
            machine,
            lines,
            implicit,
            values: ArenaMap::default(),
            slots: ArenaMap::default(),
            labels: FxHashMap::default(),
            hints: FxHashMap::default(),
            provenance: OnceCell::new(),
            exits: Exits::new(self.b),
        };
        body.bind(&function.params, args);
        if body.region(&function.body) {
            self.b.unreachable();
        }
        body.machine.finish_panics(self.b, implicit);
        body.exits
    }
}

struct Body<'p, 'a, 'c> {
    b: &'a Builder<'c>,
    program: &'p Program<'a, 'c>,
    arithmetic: Arithmetic<'a, 'c>,
    id: FuncId,
    function: &'p Function,
    machine: &'p mut dyn Machine<'c>,
    lines: Option<&'p mut LineTable<'a, 'c>>,
    implicit: &'p ImplicitArgs<'c>,
    values: ArenaMap<Value, Val<'c>>,
    slots: ArenaMap<StackSlotId, Val<'c>>,
    labels: FxHashMap<Label, Join<'c>>,
    hints: FxHashMap<Label, LoopHint<'c>>,
    provenance: OnceCell<Provenance>,
    exits: Exits<'c>,
}

impl<'c> Body<'_, '_, 'c> {
    fn bind(&mut self, names: &[Value], values: &[Val<'c>]) {
        self.values
            .extend(names.iter().copied().zip(values.iter().copied()));
    }

    fn operand(&mut self, operand: Operand) -> Val<'c> {
        let b = self.b;
        match operand {
            Operand::Value(value) => self.values[value],
            Operand::Const(ty, bits) => b.constant(ty, bits),
            Operand::Undef(ty) => b.undef(b.ty(ty)),
            Operand::Location(location) => b.i32(location.into_raw().into_u32()),
            Operand::Global(global) => (self.program.constants.get(global))
                .unwrap_or_else(|| self.machine.shared(b, global, self.implicit)),
            Operand::StackSlot(slot) => *self.slots.entry(slot).or_insert_with(|| {
                let slot = self.function.slots[slot];
                let address = b.stack(b.bytes_ty(slot.size.max(1)), slot.align);
                if let Some(SourceVariable { name, location }) = slot.variable {
                    address.set_name(&format!("{name}.at{}.", location.into_raw()));
                }
                address
            }),
        }
    }

    /// Says whether control runs off the end.
    fn region(&mut self, region: &[Inst]) -> bool {
        region.iter().all(|inst| self.instruction(inst))
    }

    /// Points at the innermost frame outside the device library.
    fn mark_line(&mut self, site: SiteId) {
        let Some(lines) = &mut self.lines else { return };
        let module = &self.program.summary.kernel.module;
        if let Some(site) = module.user_sites(site).next() {
            lines.mark(&module.locations[site.location]);
        }
    }

    /// Says whether control goes on.
    fn instruction(&mut self, inst: &Inst) -> bool {
        let (b, op) = (self.b, &inst.op);
        self.mark_line(inst.site);
        let mut args = Vec::with_capacity(3);
        op.for_each_operand(|&operand| args.push(self.operand(operand)));
        match op {
            Op::Block { label, body } => return self.block(*label, body, &inst.results),
            Op::If {
                then, otherwise, ..
            } => return self.branch(args[0], then, otherwise),
            Op::Loop {
                label,
                params,
                body,
                ..
            } => self.repeat(*label, params, &args, body),
            Op::Break { label, .. } | Op::Continue { label, .. } => {
                let target = self.labels.get_mut(label);
                let from = b.current_block();
                target.expect("a jump is inside its label").jump(b, &args);
                if let Some(&hint) = self.hints.get(label) {
                    b.hint_loop(from, hint);
                }
            }
            Op::Return(_) => self.exits.returned.jump(b, &args),
            Op::Unreachable => b.unreachable(),
            &Op::Panic { message, .. } => {
                let panic = Panic {
                    message,
                    values: args,
                };
                self.machine.panic(b, panic, self.implicit);
                if self.program.lowering.panics == PanicStrategy::ReturnFlag {
                    self.exits.panicked.jump(b, &[]);
                }
            }
            Op::Gpu { op, .. } => {
                let types = inst.results.iter().map(|&one| self.function.values[one]);
                let results = self.machine.gpu(b, op, &args, &Vec::from_iter(types));
                self.bind(&inst.results, &results);
            }
            &Op::Call { callee, .. } => {
                let implicit_param = |name| self.implicit.get(name);
                let (results, panicked) = self.program.call(callee, args, implicit_param);
                if let Some(panicked) = panicked {
                    (self.exits.panicked).jump_if(b, panicked, Likelihood::Unlikely, &[]);
                }
                self.bind(&inst.results, &results);
            }
            _ => {
                let ty = inst
                    .results
                    .first()
                    .map(|&value| self.function.values[value]);
                let result = self.simple(op, &args, ty);
                self.bind(&inst.results, result.as_slice());
            }
        }
        !op.is_terminator()
    }

    /// Emits a loop. If it is to be unrolled by a factor, the back edges of each copy of the body go to the next.
    fn repeat(&mut self, label: Label, params: &[Value], init: &[Val<'c>], body: &[Inst]) {
        let (b, mut request) = (self.b, self.function.loop_request(label));
        if let Some(LoopRequest::Vectorise { width, is_whole }) = request
            && let (&[counter], Some(0)) = (params, init.first().and_then(|&first| b.known(first)))
            && let Some(elements) =
                ElementLoop::new(self.function, self.provenance(), (label, counter), body)
            && (elements.count == width.into()
                || is_whole && elements.count % u64::from(width) == 0)
        {
            return self.element_loop(&elements, width);
        }
        if let Some(LoopRequest::Vectorise { .. }) = request
            && !self.program.lowering.vectorises_conditional_accesses
            && has_conditional_access(body)
        {
            request = Some(LoopRequest::NoUnroll);
        }
        let countdown = self.countdown(label);
        let (again, values) = Join::start_loop(b, init);
        self.bind(params, &values);
        if let Some((left, interval)) = countdown {
            self.count_down(left, interval);
        }
        // An earlier copy of an enclosing loop's body may have left a hint.
        self.hints.remove(&label);
        if let Some(LoopRequest::UnrollBy(factor)) = request {
            for _ in 1..factor {
                self.labels.insert(label, Join::new(b));
                if self.region(body) {
                    b.unreachable();
                }
                let next = self.labels.remove(&label).expect("it was just inserted");
                let Some(values) = next.land(b) else { return };
                self.bind(params, &values);
            }
        }
        self.labels.insert(label, again);
        (self.hints).extend(request.map(|request| (label, b.loop_hint(request))));
        if self.region(body) {
            b.unreachable();
        }
    }

    fn provenance(&self) -> &Provenance {
        let kernel = self.program.summary.kernel;
        let params = if self.id == kernel.entry {
            &kernel.params[..]
        } else {
            &[]
        };
        (self.provenance).get_or_init(|| Provenance::new(&kernel.module, self.function, params))
    }

    fn element_loop(&mut self, elements: &ElementLoop, width: u32) {
        let (b, inputs) = (self.b, elements.inputs().into_iter());
        let inputs = FxHashMap::from_iter(inputs.map(|input| (input, self.operand(input))));
        for first in (0..elements.count).step_by(width as usize) {
            elements.emit(b, &self.arithmetic, (first, width), &inputs);
        }
        let finished = [b.i64(elements.count), b.bool(false)];
        self.bind(&[elements.counter, elements.test], &finished);
        self.region(elements.exit);
    }

    /// For a waiting loop, the iterations that are left before its next pause, and their first value.
    fn countdown(&self, label: Label) -> Option<(Variable<'c>, Val<'c>)> {
        let summary = self.program.summary;
        let waiting = *summary.waiting_loops.get(&self.id)?.get(&label)?;
        let interval = (self.b).i32(
            self.machine
                .pause_interval(waiting, summary.needs(self.id))?,
        );
        Some((Variable::new(self.b, interval), interval))
    }

    fn count_down(&mut self, left: Variable<'c>, interval: Val<'c>) {
        let b = self.b;
        left.set(b, b.sub(left.get(b), b.i32(1)));
        b.when(b.is_zero(left.get(b)), Likelihood::Unlikely, || {
            left.set(b, interval);
            if let Some(unwinds) = self.machine.pause(b, self.implicit) {
                (self.exits.panicked).jump_if(b, unwinds, Likelihood::Unlikely, &[]);
            }
        });
    }

    fn simple(&mut self, op: &Op, args: &[Val<'c>], result: Option<Type>) -> Option<Val<'c>> {
        match *op {
            Op::Query(query) => Some(self.implicit.get(ImplicitParam::Query(query))),
            Op::Fence => {
                self.machine.fence(self.b);
                None
            }
            Op::Atomic {
                op: AtomicOp::Add, ..
            } if result == Some(Type::F32) => {
                Some((self.b).freeze(self.machine.add_f32(self.b, args[0], args[1])))
            }
            Op::Atomic { .. } | Op::CompareExchange { .. }
                if let Some(ty @ (Type::I8 | Type::I16)) = result =>
            {
                let b = self.b;
                let update = |old| match *op {
                    Op::Atomic { op, .. } => self.arithmetic.updated(op, old, args[1]),
                    _ => b.select(b.eq(old, args[1]), args[2], old),
                };
                (self.machine.update_narrow(b, args[0], ty, &update))
                    .or_else(|| self.program.access(op, args, result))
            }
            _ if op.is_pure() => Some(self.arithmetic.compute(op, args, result?)),
            _ if op.is_convergent() => self.machine.cooperate(self.b, op, args),
            _ => self.program.access(op, args, result),
        }
    }

    fn block(&mut self, label: Label, body: &[Inst], results: &[Value]) -> bool {
        let b = self.b;
        self.labels.insert(label, Join::new(b));
        let runs_off = self.region(body);
        let mut end = self.labels.remove(&label).expect("it was just inserted");
        match runs_off {
            true if results.is_empty() => end.jump(b, &[]),
            true => b.unreachable(),
            false => {}
        }
        let values = end.land(b);
        values.map(|values| self.bind(results, &values)).is_some()
    }

    fn branch(&mut self, condition: Val<'c>, then: &[Inst], otherwise: &[Inst]) -> bool {
        let b = self.b;
        let panics = |arm: &[Inst]| {
            matches!(
                arm.last(),
                Some(Inst {
                    op: Op::Panic { .. },
                    ..
                })
            )
        };
        let likelihood = match (panics(then), panics(otherwise)) {
            (true, false) => Likelihood::Unlikely,
            (false, true) => Likelihood::Likely,
            _ => Likelihood::Unknown,
        };
        let (yes, no, mut after) = (b.block(), b.block(), Join::new(b));
        b.branch(condition, likelihood, yes, no);
        for (block, arm) in [(yes, then), (no, otherwise)] {
            b.enter(block);
            if self.region(arm) {
                after.jump(b, &[]);
            }
        }
        after.land(b).is_some()
    }
}

/// The name and location of the variable in an `alloca`. LLVM may have added to the `alloca`'s name.
pub fn variable_of_alloca(alloca: &str) -> Option<(&str, LocationId)> {
    let (name, rest) = alloca.split_once(".at")?;
    let location: u32 = rest.split_once('.')?.0.parse().ok()?;
    Some((name, LocationId::from_raw(location.into())))
}
