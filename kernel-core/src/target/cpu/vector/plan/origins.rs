//! What each pointer may point into.
//!
//! Pointers that derive from or meet each other form a class. If a class holds only locals, all
//! reached in pieces of one size, then the lanes' copies are interleaved piece by piece, and the
//! same index in every lane is one vector.

use rustc_hash::FxHashMap;

use super::Role;
use crate::ir::*;
use crate::target::lower::Survey;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Locals whose lanes are `element` bytes apart, so that offsets grow by the gang's width.
    Interleaved {
        element: u64,
    },
    /// Block memory, which only one host thread touches.
    Shared,
    ReadOnly,
    Unknown,
}

impl Origin {
    pub fn is_interleaved(self) -> bool {
        matches!(self, Origin::Interleaved { .. })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    Local,
    Shared,
    ReadOnly,
    Other,
}

/// One value, or that there were none or several.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Sole<T> {
    #[default]
    None,
    One(T),
    Several,
}

impl<T: PartialEq> Sole<T> {
    fn merge(self, other: Sole<T>) -> Sole<T> {
        match (self, other) {
            (Sole::None, only) | (only, Sole::None) => only,
            (first, second) if first == second => first,
            _ => Sole::Several,
        }
    }
}

#[derive(Clone, Copy)]
struct Class {
    parent: usize,
    memory: Sole<Memory>,
    /// The size of its accesses. `Several` also stands for an address that is seen as a number.
    element: Sole<u64>,
}

/// The class of each pointer of a function.
#[derive(Default)]
pub struct Origins {
    numbers: FxHashMap<Operand, usize>,
    classes: Vec<Class>,
    /// The size of one lane's locals.
    pub slot_bytes: u64,
}

impl Origins {
    pub(super) fn new(survey: &Survey, function: &Function, role: Role) -> Origins {
        let mut origins = Origins::ignoring_copies(survey, function, role);
        walk(&function.body, &mut |inst| {
            if let Op::Copy { to, from, .. } = inst.op {
                origins.access(to, Sole::Several);
                origins.access(from, Sole::Several);
            }
        });
        origins
    }

    pub(super) fn ignoring_copies(survey: &Survey, function: &Function, role: Role) -> Origins {
        let mut origins = Origins::default();
        for (at, &value) in function.params.iter().enumerate() {
            let memory = match (role, survey.kernel.params.get(at)) {
                (Role::Callee(_), _) => Memory::Other,
                (_, Some(KernelParam::Buffer { sharing, .. })) if *sharing != Sharing::ReadOnly => {
                    Memory::Other
                }
                _ => Memory::ReadOnly,
            };
            origins.root(value.into(), memory);
        }
        let mut targets = FxHashMap::default();
        walk(&function.body, &mut |inst| {
            inst.op
                .for_each_operand(|&operand| origins.meet(survey, function, operand));
            origins.follow(function, inst, &mut targets);
        });
        origins
    }

    pub fn of(&self, pointer: Operand) -> Origin {
        let class = self
            .numbers
            .get(&pointer)
            .map(|&number| self.classes[self.find(number)]);
        match class.map(|class| (class.memory, class.element)) {
            Some((Sole::One(Memory::Local), Sole::One(element))) => Origin::Interleaved { element },
            Some((Sole::One(Memory::Shared), _)) => Origin::Shared,
            Some((Sole::One(Memory::ReadOnly), _)) => Origin::ReadOnly,
            _ => Origin::Unknown,
        }
    }

    /// Bytes from one lane's copy of a slot to the next.
    pub fn slot_stride(&self, function: &Function, slot: SlotId) -> u64 {
        let Slot { size, align } = function.slots[slot];
        match self.of(Operand::Slot(slot)) {
            Origin::Interleaved { element } => element,
            _ => size.max(1).next_multiple_of(align),
        }
    }

    /// Notes a slot or global when it is first seen.
    fn meet(&mut self, survey: &Survey, function: &Function, operand: Operand) {
        match operand {
            Operand::Slot(slot) if !self.numbers.contains_key(&operand) => {
                self.slot_bytes += function.slots[slot].size;
                self.root(operand, Memory::Local);
            }
            Operand::Global(global) => match survey.kernel.module.globals[global] {
                Global::Constant(_) => self.root(operand, Memory::ReadOnly),
                _ => self.root(operand, Memory::Shared),
            },
            _ => {}
        }
    }

    fn follow<'f>(
        &mut self,
        function: &Function,
        inst: &'f Inst,
        targets: &mut FxHashMap<Label, &'f [Value]>,
    ) {
        let is_pointer = |operand: &Operand| function.type_of(*operand) == Type::Ptr;
        let sized = |ty: Type, align| {
            if align < ty.size() {
                Sole::Several
            } else {
                Sole::One(ty.size())
            }
        };
        let mut flow = |values: &[Value], args: &[Operand]| {
            let pointers = values.iter().zip(args).filter(|(_, arg)| is_pointer(arg));
            pointers.for_each(|(&value, &arg)| self.unite(value.into(), arg));
        };
        match &inst.op {
            Op::Block { label, .. } => drop(targets.insert(*label, &inst.results)),
            Op::Loop {
                label,
                params,
                init,
                ..
            } => {
                targets.insert(*label, params);
                flow(params, init);
            }
            Op::Break { label, args } | Op::Continue { label, args } => flow(targets[label], args),
            &Op::Offset { base, .. } => flow(&inst.results, &[base]),
            &Op::Select(_, yes, no) => [yes, no]
                .into_iter()
                .for_each(|arg| flow(&inst.results, &[arg])),
            &Op::Compare(_, left, right) if is_pointer(&left) => self.unite(left, right),
            Op::Copy { .. } => {}
            op => {
                let mut pointers = Vec::new();
                op.for_each_operand(|operand| pointers.extend(Some(*operand).filter(is_pointer)));
                let mut sizes = match *op {
                    Op::Load { align, .. } => Some(sized(function.values[inst.results[0]], align)),
                    Op::Store { value, align, .. } => Some(sized(function.type_of(value), align)),
                    _ => None,
                };
                for pointer in pointers {
                    self.access(pointer, sizes.take().unwrap_or(Sole::Several));
                }
                let results = inst.results.iter().map(|&value| Operand::Value(value));
                results
                    .filter(is_pointer)
                    .for_each(|result| self.root(result, Memory::Other));
            }
        }
    }

    fn find(&self, mut number: usize) -> usize {
        while self.classes[number].parent != number {
            number = self.classes[number].parent;
        }
        number
    }

    fn class(&mut self, pointer: Operand) -> usize {
        let fresh = self.classes.len();
        let number = *self.numbers.entry(pointer).or_insert(fresh);
        if number == fresh {
            self.classes.push(Class {
                parent: fresh,
                memory: Sole::None,
                element: Sole::None,
            });
        }
        self.find(number)
    }

    fn root(&mut self, pointer: Operand, memory: Memory) {
        let number = self.class(pointer);
        self.classes[number].memory = self.classes[number].memory.merge(Sole::One(memory));
    }

    fn access(&mut self, pointer: Operand, element: Sole<u64>) {
        let number = self.class(pointer);
        self.classes[number].element = self.classes[number].element.merge(element);
    }

    /// Null and dangling pointers reach nothing, so they join no class.
    fn unite(&mut self, first: Operand, second: Operand) {
        let is_void = |pointer| matches!(pointer, Operand::Const(..) | Operand::Undef(_));
        if is_void(first) || is_void(second) {
            return;
        }
        let (first, second) = (self.class(first), self.class(second));
        let (old, young) = (first.min(second), first.max(second));
        let Class {
            memory, element, ..
        } = self.classes[young];
        self.classes[young].parent = old;
        let class = &mut self.classes[old];
        (class.memory, class.element) = (class.memory.merge(memory), class.element.merge(element));
    }
}
