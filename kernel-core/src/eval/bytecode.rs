//! Flattens a function's structured regions into bytecode: a list of steps over registers.
//!
//! The compiler often runs unoptimised, inside a proc macro, and walking regions would then be too
//! slow. For the same reason, a stack slot that is only loaded and stored as one type becomes a
//! register.

use std::rc::Rc;

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use super::machine::Word;
use crate::ir::*;

/// An index into a call's registers.
pub(super) type Register = usize;

/// One instruction. Its result, if it has one, comes first. A `Type` is that of the operands.
pub(super) enum Step {
    Move(Register, Register),
    Unary(Register, UnaryOp, Type, Register),
    Binary(Register, BinaryOp, Type, Register, Register),
    Overflows(Register, OverflowOp, Sign, Type, Register, Register),
    Float(Register, FloatOp, Type, Register, Register),
    MulAdd(Register, Type, Register, Register, Register),
    Compare(Register, Comparison, Type, Register, Register),
    Cast(Register, Cast, Type, Type, Register),
    Select(Register, Register, Register, Register),
    Offset(Register, Register, Register, u64),
    Global(Register, GlobalId),
    Load(Register, Type, Register),
    Store(Type, Register, Register),
    Copy(Register, Register, Register),
    Atomic(Register, AtomicOp, Type, Register, Register),
    CompareExchange(Register, Type, Register, Register, Register),
    Query(Register, Query),
    Call {
        results: Vec<Register>,
        callee: FuncId,
        args: Vec<Register>,
    },
    Jump(usize),
    JumpUnless(Register, usize),
    Return(Vec<Register>),
    Panic(MessageId, Register, Vec<Register>),
    Unreachable,
    Unsupported(ProblemId),
    NeedsLaunch,
}

#[derive(Default)]
pub(super) struct Bytecode {
    pub steps: Vec<Step>,
    /// Where each step came from.
    pub sites: Vec<SiteId>,
    /// The registers at the start of a call, constants included.
    pub registers: Vec<Word>,
    pub params: Vec<Register>,
    /// The stack slots that need memory, each with the register for its address.
    pub slots: Vec<(Register, StackSlot)>,
}

/// The functions that have been flattened. They stay valid as long as passes preserve their
/// meaning.
#[derive(Default)]
pub(crate) struct BytecodeCache(ArenaMap<FuncId, Rc<Bytecode>>);

impl BytecodeCache {
    pub(super) fn get(&mut self, module: &Module, id: FuncId) -> Rc<Bytecode> {
        let flatten = || Rc::new(Flattener::run(&module.functions[id]));
        self.0.entry(id).or_insert_with(flatten).clone()
    }
}

/// A label, with the registers that a jump to it assigns.
struct Target {
    registers: Vec<Register>,
    /// The first step, if it is a loop's.
    start: usize,
    /// The jumps to patch once the end is known, if it is a block's.
    jumps: Vec<usize>,
}

struct Flattener<'a> {
    function: &'a Function,
    bytecode: Bytecode,
    operands: FxHashMap<Operand, Register>,
    targets: FxHashMap<Label, Target>,
    /// For each stack slot, the one type that it is accessed as, if it can live in a register.
    scalar_slots: ArenaMap<StackSlotId, Option<Type>>,
}

impl Flattener<'_> {
    fn run(function: &Function) -> Bytecode {
        let mut flattener = Flattener {
            function,
            bytecode: Bytecode::default(),
            operands: FxHashMap::default(),
            targets: FxHashMap::default(),
            scalar_slots: scalar_slots(function),
        };
        flattener.bytecode.params = flattener.values(&function.params);
        flattener.region(&function.body);
        flattener.bytecode
    }

    fn new_register(&mut self, word: Word) -> Register {
        self.bytecode.registers.push(word);
        self.bytecode.registers.len() - 1
    }

    fn register(&mut self, operand: Operand) -> Register {
        if let Some(&register) = self.operands.get(&operand) {
            return register;
        }
        let register = self.new_register(Word::of(operand));
        self.operands.insert(operand, register);
        if let Operand::StackSlot(slot) = operand
            && !self.is_scalar_slot(operand)
        {
            self.bytecode
                .slots
                .push((register, self.function.slots[slot]));
        }
        register
    }

    fn is_scalar_slot(&self, operand: Operand) -> bool {
        matches!(operand, Operand::StackSlot(slot) if self.scalar_slots[slot].is_some())
    }

    fn values(&mut self, values: &[Value]) -> Vec<Register> {
        values
            .iter()
            .map(|&value| self.register(value.into()))
            .collect()
    }

    fn emit(&mut self, step: Step, site: SiteId) -> usize {
        self.bytecode.steps.push(step);
        self.bytecode.sites.push(site);
        self.bytecode.steps.len() - 1
    }

    /// Points a jump at the next step.
    fn patch_jump(&mut self, jump: usize) {
        let here = self.bytecode.steps.len();
        if let Step::Jump(target) | Step::JumpUnless(_, target) = &mut self.bytecode.steps[jump] {
            *target = here;
        }
    }

    /// Emits a parallel move, in which every source is read before any destination is written.
    fn assign(&mut self, to: &[Register], mut from: Vec<Register>, site: SiteId) {
        for source in from.iter_mut().filter(|source| to.contains(source)) {
            let copy = self.new_register(Word::number(0));
            self.emit(Step::Move(copy, *source), site);
            *source = copy;
        }
        for (&to, from) in to.iter().zip(from) {
            self.emit(Step::Move(to, from), site);
        }
    }

    fn region(&mut self, region: &Region) {
        for inst in region {
            let mut operands = Vec::new();
            inst.op.for_each_operand(|&operand| {
                let register = self.register(operand);
                if let Operand::Global(global) = operand {
                    self.emit(Step::Global(register, global), inst.site);
                }
                operands.push(register);
            });
            self.control(inst, operands);
        }
    }

    fn open_label(&mut self, label: Label, registers: Vec<Register>) {
        let (start, jumps) = (self.bytecode.steps.len(), Vec::new());
        let target = Target {
            registers,
            start,
            jumps,
        };
        self.targets.insert(label, target);
    }

    fn control(&mut self, inst: &Inst, operands: Vec<Register>) {
        let site = inst.site;
        match &inst.op {
            Op::Block { label, body } => {
                let registers = self.values(&inst.results);
                self.open_label(*label, registers);
                self.region(body);
                let target = self.targets.remove(label).expect("inserted above");
                target
                    .jumps
                    .into_iter()
                    .for_each(|jump| self.patch_jump(jump));
            }
            Op::Loop {
                label,
                params,
                body,
                ..
            } => {
                let registers = self.values(params);
                self.assign(&registers, operands, site);
                self.open_label(*label, registers);
                self.region(body);
            }
            Op::If {
                then, otherwise, ..
            } => {
                let mut pending = self.emit(Step::JumpUnless(operands[0], 0), site);
                self.region(then);
                if !otherwise.is_empty() {
                    let skip = self.emit(Step::Jump(0), site);
                    self.patch_jump(std::mem::replace(&mut pending, skip));
                    self.region(otherwise);
                }
                self.patch_jump(pending);
            }
            Op::Break { label, .. } | Op::Continue { label, .. } => {
                let mut target = self.targets.remove(label).expect("an enclosing label");
                self.assign(&target.registers, operands, site);
                target.jumps.push(self.emit(Step::Jump(target.start), site));
                self.targets.insert(*label, target);
            }
            Op::Fence | Op::Simd(SimdOp::Lanewise(_), _) => {}
            _ => {
                let step = self.simple_step(inst, operands);
                self.emit(step, site);
            }
        }
    }

    fn simple_step(&mut self, inst: &Inst, r: Vec<Register>) -> Step {
        let results = self.values(&inst.results);
        let to = results.first().copied().unwrap_or_default();
        let ty = |operand| self.function.type_of(operand);
        let result_type = || ty(inst.results[0].into());
        match inst.op {
            Op::Unary(op, a) => Step::Unary(to, op, ty(a), r[0]),
            Op::Binary(op, a, _) => Step::Binary(to, op, ty(a), r[0], r[1]),
            Op::Overflows(op, sign, a, _) => Step::Overflows(to, op, sign, ty(a), r[0], r[1]),
            Op::Float(op, _, a, _) => Step::Float(to, op, ty(a), r[0], r[1]),
            Op::MulAdd(a, ..) => Step::MulAdd(to, ty(a), r[0], r[1], r[2]),
            Op::Compare(op, a, _) => Step::Compare(to, op, ty(a), r[0], r[1]),
            Op::Cast(op, a) => Step::Cast(to, op, ty(a), result_type(), r[0]),
            Op::Select(..) => Step::Select(to, r[0], r[1], r[2]),
            Op::Offset { stride, .. } => Step::Offset(to, r[0], r[1], stride),
            Op::Load { address, .. } if self.is_scalar_slot(address) => Step::Move(to, r[0]),
            Op::Load { .. } => Step::Load(to, result_type(), r[0]),
            Op::Store { address, .. } if self.is_scalar_slot(address) => Step::Move(r[0], r[1]),
            Op::Store { value, .. } => Step::Store(ty(value), r[0], r[1]),
            Op::Copy { .. } => Step::Copy(r[0], r[1], r[2]),
            Op::Atomic { op, value, .. } => Step::Atomic(to, op, ty(value), r[0], r[1]),
            Op::CompareExchange { new, .. } => Step::CompareExchange(to, ty(new), r[0], r[1], r[2]),
            Op::Query(query) => Step::Query(to, query),
            Op::Call { callee, .. } => Step::Call {
                results,
                callee,
                args: r,
            },
            Op::Return(_) => Step::Return(r),
            Op::Panic { message, .. } => Step::Panic(message, r[0], r[1..].to_vec()),
            Op::Simd(SimdOp::Move { .. }, _) => Step::Copy(r[0], r[1], r[2]),
            Op::Simd(SimdOp::Element(vector), _) => {
                Step::Offset(to, r[0], r[1], vector.element.size())
            }
            // Constant folding cannot answer this query, so it never removes a call that reaches a
            // mark.
            Op::Simd(SimdOp::Mark, _) => Step::Query(
                self.new_register(Word::number(0)),
                Query::Target(TargetQuery::PtxArch),
            ),
            Op::Unreachable => Step::Unreachable,
            Op::Unsupported(problem) => Step::Unsupported(problem),
            _ => Step::NeedsLaunch,
        }
    }
}

fn scalar_slots(function: &Function) -> ArenaMap<StackSlotId, Option<Type>> {
    let mut types = ArenaMap::default();
    let mut note = |operand: Operand, ty: Option<Type>| {
        if let Operand::StackSlot(slot) = operand {
            let known: &mut Option<Type> = types.entry(slot).or_insert(ty);
            *known = known.filter(|_| *known == ty);
        }
    };
    walk(&function.body, &mut |inst| match inst.op {
        Op::Load { address, .. } => note(address, Some(function.values[inst.results[0]])),
        Op::Store { address, value, .. } => {
            note(address, Some(function.type_of(value)));
            note(value, None);
        }
        _ => inst.op.for_each_operand(|&operand| note(operand, None)),
    });
    types
}
