//! Pointer provenance: the object that each pointer is derived from, and the memory that it is in.
//!
//! A pointer is *derived* from the base of an `offset`, from both sides of a `select`, and from
//! each operand that a jump passes to a block result or loop parameter. Every other pointer is an
//! *underlying object*, as in LLVM's `getUnderlyingObjects`: a stack slot, a global, a parameter,
//! or a pointer of unknown origin, such as one that was loaded or cast from an integer. Rust lets a
//! pointer access only the object that it was derived from, however far it is offset.
//!
//! [`Provenance`] propagates the objects along the derivations until nothing changes. It is
//! flow-insensitive and optimistic, so a pointer that a loop advances keeps its object:
//!
//! ```text
//! loop 'next(%p = $a) {          ; %p: object $a, in {Stack}
//!   %q = offset %p, 1, 4         ; %q: object $a, in {Stack}
//!   %r = select %c, %q, @table   ; %r: several objects, in {Stack, Constant}
//!   %s: ptr = load %r            ; %s: object %s, in any memory
//!   continue 'next(%q)
//! }
//! ```
//!
//! The simplifier rebuilds the function while it asks, so it cannot use a table that was made
//! beforehand. It applies the same rules, [`derived_from`] and [`Memory`], to each new instruction.

use std::ops::BitOr;

use rustc_hash::FxHashMap;

use crate::ir::*;

/// The pointers that the result of `op` is derived from, if that result is a derived pointer. An
/// `offset` gives its base twice.
pub fn derived_from(op: &Op) -> Option<[Operand; 2]> {
    match *op {
        Op::Offset { base, .. } => Some([base, base]),
        Op::Select(_, a, b) => Some([a, b]),
        _ => None,
    }
}

/// The kind of memory that an underlying object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// A stack slot.
    Stack,
    /// A constant global.
    Constant,
    /// The shared memory of a block.
    Shared,
    /// A kernel parameter that is passed by value.
    ByValue,
    /// A buffer with [`Sharing::ReadOnly`].
    ReadOnlyBuffer,
    /// A buffer with [`Sharing::Partitioned`].
    PartitionedBuffer,
    /// A buffer with [`Sharing::Shared`].
    SharedBuffer,
    /// A parameter of a called function, which may be anything but that call's own stack slots.
    Argument,
    /// Anything.
    Unknown,
}

impl Memory {
    /// Classifies an underlying object of `function`. `params` are the kernel's parameters if the
    /// function is the entry, and otherwise empty.
    pub fn of(
        object: Operand,
        module: &Module,
        function: &Function,
        params: &[KernelParam],
    ) -> Memory {
        match object {
            Operand::StackSlot(_) => Memory::Stack,
            Operand::Global(global) => Memory::of_global(&module.globals[global]),
            Operand::Value(value) => match function.params.iter().position(|&own| own == value) {
                Some(position) => Memory::of_param(params.get(position)),
                None => Memory::Unknown,
            },
            _ => Memory::Unknown,
        }
    }

    fn of_global(global: &Global) -> Memory {
        match global {
            Global::Constant(_) => Memory::Constant,
            Global::Shared { .. } | Global::DynamicShared => Memory::Shared,
            Global::Symbol => Memory::Unknown,
        }
    }

    fn of_param(param: Option<&KernelParam>) -> Memory {
        match param {
            Some(KernelParam::Bytes { .. }) => Memory::ByValue,
            Some(KernelParam::Buffer { sharing, .. }) => match sharing {
                Sharing::ReadOnly => Memory::ReadOnlyBuffer,
                Sharing::Partitioned => Memory::PartitionedBuffer,
                Sharing::Shared => Memory::SharedBuffer,
            },
            Some(KernelParam::Scalar(_)) | None => Memory::Argument,
        }
    }

    /// Whether nothing writes it during a launch.
    pub fn is_read_only(self) -> bool {
        MemorySet::from(self).is_within(MemorySet::READ_ONLY)
    }

    /// Whether it is in an address space, if that is known.
    pub fn is_in(self, space: Space) -> Option<bool> {
        match self {
            Memory::Argument | Memory::Unknown => None,
            Memory::Stack | Memory::ByValue => Some(false),
            Memory::Shared => Some(space == Space::Shared),
            Memory::Constant
            | Memory::ReadOnlyBuffer
            | Memory::PartitionedBuffer
            | Memory::SharedBuffer => Some(space == Space::Global),
        }
    }

    /// Whether two different underlying objects of these kinds may overlap.
    pub fn may_alias(self, other: Memory) -> bool {
        use Memory::*;
        match (self, other) {
            (Unknown, _) | (_, Unknown) => true,
            (Stack, _) | (_, Stack) => false,
            (Argument, _) | (_, Argument) => true,
            (Constant | Shared | PartitionedBuffer, _) => false,
            (_, Constant | Shared | PartitionedBuffer) => false,
            _ => true,
        }
    }
}

/// A set of kinds of [`Memory`]. It is empty for a null, dangling or undefined pointer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct MemorySet(u8);

impl MemorySet {
    /// What nothing writes during a launch.
    pub const READ_ONLY: MemorySet =
        MemorySet::of(&[Memory::Constant, Memory::ByValue, Memory::ReadOnlyBuffer]);
    /// What can be written and is not on a thread's stack.
    pub const WRITABLE_OFF_STACK: MemorySet = MemorySet::of(&[
        Memory::Shared,
        Memory::PartitionedBuffer,
        Memory::SharedBuffer,
    ]);

    const fn of(kinds: &[Memory]) -> MemorySet {
        MemorySet(match kinds {
            [] => 0,
            [Memory::Argument | Memory::Unknown, ..] => u8::MAX,
            [first, rest @ ..] => 1 << *first as u8 | MemorySet::of(rest).0,
        })
    }

    /// Whether the pointer may be in one of `kinds`.
    pub fn intersects(self, kinds: impl Into<MemorySet>) -> bool {
        self.0 & kinds.into().0 != 0
    }

    /// Whether the pointer is in some memory, and only in one of `kinds`.
    pub fn is_within(self, kinds: impl Into<MemorySet>) -> bool {
        self.0 != 0 && self.0 & !kinds.into().0 == 0
    }
}

impl From<Memory> for MemorySet {
    fn from(kind: Memory) -> MemorySet {
        MemorySet::of(&[kind])
    }
}

impl BitOr for MemorySet {
    type Output = MemorySet;

    fn bitor(self, other: MemorySet) -> MemorySet {
        MemorySet(self.0 | other.0)
    }
}

/// The flat lattice over `T`: no value yet, exactly one, or several.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Flat<T> {
    #[default]
    None,
    One(T),
    Several,
}

impl<T: PartialEq> Flat<T> {
    /// The least upper bound.
    pub fn join(self, other: Flat<T>) -> Flat<T> {
        match (self, other) {
            (Flat::None, only) | (only, Flat::None) => only,
            (first, second) if first == second => first,
            _ => Flat::Several,
        }
    }
}

/// What one pointer may point into.
#[derive(Clone, Copy, Default, PartialEq)]
struct Pointee {
    object: Flat<Operand>,
    memory: MemorySet,
}

/// The provenance of each pointer of a function. A value that is made later may point anywhere.
#[derive(Default)]
pub struct Provenance {
    values: Vec<Pointee>,
    globals: FxHashMap<GlobalId, Memory>,
    derivations: Vec<(Value, Operand)>,
}

impl Provenance {
    /// Analyses one function. `params` are the kernel's parameters if it is the entry, and
    /// otherwise empty, in which case it may be passed anything.
    pub fn new(module: &Module, function: &Function, params: &[KernelParam]) -> Provenance {
        let mut provenance = Provenance::unsolved(module, function);
        for (position, &param) in function.params.iter().enumerate() {
            provenance.add_object(param, Memory::of_param(params.get(position)).into());
        }
        provenance.solve();
        provenance
    }

    /// Analyses each function of a kernel. A parameter is in the memory that its callers pass.
    pub fn of_kernel(kernel: &Kernel) -> FxHashMap<FuncId, Provenance> {
        let Kernel { module, entry, .. } = kernel;
        let mut pending = module.reachable_functions(*entry);
        let analyse = |&id: &FuncId| match id == *entry {
            true => (
                id,
                Provenance::new(module, &module.functions[id], &kernel.params),
            ),
            false => (id, Provenance::unsolved(module, &module.functions[id])),
        };
        let mut all: FxHashMap<_, _> = pending.iter().map(analyse).collect();
        pending.reverse();
        while let Some(caller) = pending.pop() {
            all.entry(caller).and_modify(Provenance::solve);
            walk(&module.functions[caller].body, &mut |inst| {
                let Op::Call { callee, ref args } = inst.op else {
                    return;
                };
                for (&param, &arg) in module.functions[callee].params.iter().zip(args) {
                    let memory = all[&caller].memory(arg);
                    let own = all.get_mut(&callee).expect("a callee is reachable");
                    if own.add_object(param, memory) && !pending.contains(&callee) {
                        pending.push(callee);
                    }
                }
            });
        }
        all
    }

    /// The underlying object of a pointer. A null or undefined pointer has none.
    pub fn object(&self, pointer: Operand) -> Flat<Operand> {
        self.pointee(pointer).object
    }

    /// The kinds of memory that a pointer may be in.
    pub fn memory(&self, pointer: Operand) -> MemorySet {
        self.pointee(pointer).memory
    }

    /// Each derived pointer, with each pointer that it is derived from.
    pub fn derivations(&self) -> &[(Value, Operand)] {
        &self.derivations
    }

    /// Collects the derivations and every underlying object but the parameters.
    fn unsolved(module: &Module, function: &Function) -> Provenance {
        let mut provenance = Provenance {
            values: vec![Pointee::default(); function.values.len()],
            ..Provenance::default()
        };
        let mut derivations = Vec::new();
        walk_merges(function, |to, from| derivations.push((to, from)));
        walk(&function.body, &mut |inst| {
            inst.op.for_each_operand(|operand| {
                if let Operand::Global(global) = *operand {
                    let memory = Memory::of_global(&module.globals[global]);
                    provenance.globals.insert(global, memory);
                }
            });
            if let Some(sources) = derived_from(&inst.op) {
                derivations.extend(sources.map(|from| (inst.results[0], from)));
            } else if !matches!(inst.op, Op::Block { .. }) {
                for &result in &inst.results {
                    provenance.add_object(result, Memory::Unknown.into());
                }
            }
        });
        derivations.retain(|&(to, _)| function.values[to] == Type::Ptr);
        derivations.dedup();
        provenance.derivations = derivations;
        provenance
    }

    /// Makes `value` an underlying object that may be in `memory`. Returns whether that is new.
    fn add_object(&mut self, value: Value, memory: MemorySet) -> bool {
        let object = Flat::One(value.into());
        self.join(value, Pointee { object, memory })
    }

    fn join(&mut self, value: Value, other: Pointee) -> bool {
        let own = &mut self.values[index(value)];
        let joined = Pointee {
            object: own.object.join(other.object),
            memory: own.memory | other.memory,
        };
        std::mem::replace(own, joined) != joined
    }

    fn solve(&mut self) {
        // Each pointer is revisited only when one that it is derived from changes, because a chain
        // of derivations can be as long as the function.
        let mut users: FxHashMap<Operand, Vec<Value>> = FxHashMap::default();
        let mut pending = self.derivations.clone();
        for &(to, from) in &pending {
            users.entry(from).or_default().push(to);
        }
        while let Some((to, from)) = pending.pop() {
            if self.join(to, self.pointee(from)) {
                let next = users.get(&to.into()).into_iter().flatten();
                pending.extend(next.map(|&user| (user, to.into())));
            }
        }
    }

    fn pointee(&self, pointer: Operand) -> Pointee {
        let memory = match pointer {
            Operand::Value(value) if index(value) < self.values.len() => {
                return self.values[index(value)];
            }
            Operand::Undef(_) | Operand::Const(_, 0) => return Pointee::default(),
            Operand::Const(..) => MemorySet::default(),
            Operand::StackSlot(_) => Memory::Stack.into(),
            Operand::Global(global) if let Some(&memory) = self.globals.get(&global) => {
                memory.into()
            }
            _ => Memory::Unknown.into(),
        };
        let object = Flat::One(pointer);
        Pointee { object, memory }
    }
}
