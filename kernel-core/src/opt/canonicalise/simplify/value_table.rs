//! The scoped table of what holds of each value at the current point of the walk: its definition,
//! its value range, its symbolic upper bounds and its underlying object.
//!
//! Changes that depend on the path go in an undo log, which is rolled back when a region ends.

use rustc_hash::FxHashMap;

use crate::analysis::{
    Interval, KnownBits, Memory, NON_NULL, constant_offset, derived_from, is_bounded,
};
use crate::ir::*;
use crate::opt::Settings;

/// How many definitions one query for known bits may look at.
const MAX_KNOWN_BITS_STEPS: u32 = 48;

/// An inequality of a value: `value + gap <= bound`, in exact arithmetic on numbers read with
/// `sign`.
#[derive(Clone, Copy)]
pub struct UpperBound {
    pub sign: Sign,
    pub bound: Operand,
    pub gap: i128,
}

#[derive(Clone, Default)]
struct Entry {
    /// The pure operation or invariant load that computes it.
    definition: Option<Op>,
    interval: Option<Interval>,
    upper_bounds: Vec<UpperBound>,
    /// Its underlying object, if that is not the value itself.
    object: Option<Operand>,
    in_scope: bool,
}

enum Undo {
    Definition(Value),
    Interval(Value, Option<Interval>),
    UpperBound(Value),
}

pub struct ValueTable<'a> {
    module: &'a Module,
    pub function: &'a mut Function,
    pub settings: &'a Settings,
    params: &'a [KernelParam],
    /// For each value, its index in `entries`. Most values of the old code are removed, and keep 0.
    ranks: Vec<usize>,
    /// In order of definition, after one empty entry.
    entries: Vec<Entry>,
    /// The value that each operation last computed. It is available only if it is `in_scope`.
    results: FxHashMap<(Op, Type), Value>,
    undo: Vec<Undo>,
}

impl<'a> ValueTable<'a> {
    pub fn new(
        module: &'a Module,
        function: &'a mut Function,
        settings: &'a Settings,
        params: &'a [KernelParam],
    ) -> ValueTable<'a> {
        let ranks = vec![0; function.values.len()];
        let mut table = ValueTable {
            module,
            function,
            settings,
            params,
            ranks,
            entries: vec![Entry::default()],
            results: FxHashMap::default(),
            undo: Vec::new(),
        };
        for param in table.function.params.clone() {
            let is_address = !params.is_empty() && table.function.values[param] == Type::Ptr;
            table.define_with(param, is_address.then_some(NON_NULL), None);
        }
        table
    }

    fn of(&self, value: Value) -> &Entry {
        &self.entries[self.ranks[index(value)]]
    }

    fn of_mut(&mut self, value: Value) -> &mut Entry {
        &mut self.entries[self.ranks[index(value)]]
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        self.function.type_of(operand)
    }

    pub fn new_value(&mut self, ty: Type) -> Value {
        self.ranks.push(0);
        self.function.values.alloc(ty)
    }

    /// The rank that the next definition will get.
    pub fn next_rank(&self) -> usize {
        self.entries.len()
    }

    /// The position of a value in the order of definition, or zero for any other operand.
    pub fn rank(&self, operand: Operand) -> usize {
        match operand {
            Operand::Value(value) => self.ranks[index(value)],
            _ => 0,
        }
    }

    /// A point in the undo log, for [`ValueTable::restore`].
    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    /// Forgets what only held since `mark`. What a definition itself implies stays known.
    pub fn restore(&mut self, mark: usize) {
        while self.undo.len() > mark {
            match self.undo.pop().expect("longer than the mark") {
                Undo::Definition(value) => self.of_mut(value).in_scope = false,
                Undo::Interval(value, old) => self.of_mut(value).interval = old,
                Undo::UpperBound(value) => drop(self.of_mut(value).upper_bounds.pop()),
            }
        }
    }

    /// Adds a value of which nothing is known yet.
    pub fn define(&mut self, value: Value) {
        self.define_with(value, None, None);
    }

    /// Adds a value with a range and an underlying object, where those are known.
    pub fn define_with(
        &mut self,
        value: Value,
        interval: Option<Interval>,
        object: Option<Operand>,
    ) {
        self.ranks[index(value)] = self.entries.len();
        self.entries.push(Entry {
            interval,
            object,
            in_scope: true,
            ..Entry::default()
        });
    }

    /// Adds the result of a pure operation or invariant load, and makes it available for reuse.
    pub fn define_as(&mut self, value: Value, op: &Op, interval: Option<Interval>) {
        let sources = derived_from(op).filter(|_| self.function.values[value] == Type::Ptr);
        let object = sources.and_then(|[a, b]| {
            Some(self.underlying_object(a)).filter(|&a| a == self.underlying_object(b))
        });
        self.define_with(value, interval, object);
        self.of_mut(value).definition = Some(op.clone());
        self.results
            .insert((op.clone(), self.function.values[value]), value);
        self.undo.push(Undo::Definition(value));
    }

    /// A value in scope that this operation has already computed.
    pub fn find(&self, op: &Op, ty: Type) -> Option<Value> {
        let value = *self.results.get(&(op.clone(), ty))?;
        self.of(value).in_scope.then_some(value)
    }

    /// The outcome of a test, if an earlier copy of it has been branched on.
    pub fn truth_of(&self, test: &Op) -> Option<bool> {
        match self.refine(self.find(test, Type::Bool)?.into()) {
            Operand::Const(_, bits) => Some(bits != 0),
            _ => None,
        }
    }

    pub fn definition(&self, operand: Operand) -> Option<&Op> {
        match operand {
            Operand::Value(value) => self.of(value).definition.as_ref(),
            _ => None,
        }
    }

    /// The operand, or the one constant that it can be here.
    pub fn refine(&self, operand: Operand) -> Operand {
        if let Operand::Value(value) = operand
            && let Some(interval) = self.of(value).interval
            && interval.low == interval.high
        {
            return Operand::constant(self.function.values[value], interval.low as u128);
        }
        operand
    }

    /// The wrapped range of an operand, or `None` if it may be anything.
    pub fn interval(&self, operand: Operand) -> Option<Interval> {
        match operand {
            Operand::Const(ty, bits) if is_bounded(ty) => Some(Interval::exactly(bits as i128)),
            Operand::Value(value) => self.of(value).interval,
            Operand::StackSlot(_) | Operand::Global(_) => Some(NON_NULL),
            _ => None,
        }
    }

    /// The least and greatest values of an operand of a bounded type, read with `sign`.
    pub fn range(&self, operand: Operand, sign: Sign) -> Interval {
        let ty = self.type_of(operand);
        match self.interval(operand) {
            Some(interval) => interval.read_as(ty, sign),
            None => Interval::full(ty, sign),
        }
    }

    /// Learns that an operand, read with `sign`, is within `interval`.
    pub fn constrain(&mut self, operand: Operand, sign: Sign, interval: Interval) {
        let Operand::Value(value) = operand else {
            return;
        };
        let old = self.of(value).interval;
        let new = self
            .range(operand, sign)
            .intersect(interval)
            .and_then(|new| new.wrapped(self.function.values[value]));
        if new.is_some_and(|new| old.is_none_or(|old| new.width() < old.width())) {
            self.of_mut(value).interval = new;
            self.undo.push(Undo::Interval(value, old));
        }
    }

    pub fn upper_bounds(&self, operand: Operand) -> &[UpperBound] {
        match operand {
            Operand::Value(value) => &self.of(value).upper_bounds,
            _ => &[],
        }
    }

    /// Learns that `value + gap <= bound`.
    pub fn add_upper_bound(&mut self, value: Value, sign: Sign, gap: i128, bound: Operand) {
        let upper = UpperBound { sign, bound, gap };
        self.of_mut(value).upper_bounds.push(upper);
        self.undo.push(Undo::UpperBound(value));
    }

    /// The one object that an address is derived from, or the address itself if there may be
    /// several.
    pub fn underlying_object(&self, address: Operand) -> Operand {
        match address {
            Operand::Value(value) => self.of(value).object.unwrap_or(address),
            _ => address,
        }
    }

    /// An address as a pointer and a constant number of bytes.
    pub fn split_address(&self, address: Operand) -> (Operand, u64) {
        self.definition(address)
            .and_then(constant_offset)
            .unwrap_or((address, 0))
    }

    /// The kind of memory that an address is in.
    pub fn memory(&self, address: Operand) -> Memory {
        Memory::of(
            self.underlying_object(address),
            self.module,
            self.function,
            self.params,
        )
    }

    /// The known bits of an integer or address, from a bounded search of its definitions.
    pub fn known_bits(&self, operand: Operand) -> KnownBits {
        self.search_known_bits(operand, &mut { MAX_KNOWN_BITS_STEPS })
    }

    fn search_known_bits(&self, operand: Operand, steps: &mut u32) -> KnownBits {
        match (operand, self.definition(operand)) {
            (Operand::Const(_, bits), _) => KnownBits::multiple_of(bits),
            (Operand::Global(_), _) if self.memory(operand) == Memory::Shared => {
                KnownBits::multiple_of(SHARED_ALIGN.into())
            }
            (_, Some(op)) if *steps > 0 => {
                *steps -= 1;
                KnownBits::of_result(op, |operand| self.search_known_bits(operand, steps))
            }
            _ => KnownBits::UNKNOWN,
        }
    }
}
