//! What is known of each value at the point that the walk has reached.

use rustc_hash::FxHashMap;

use crate::analysis::{
    Interval, KnownBits, Memory, NON_NULL, constant_offset, derived_from, is_bounded,
};
use crate::ir::*;
use crate::opt::Settings;

/// How many definitions one query for known bits may look at.
const MAX_KNOWN_BITS_STEPS: u32 = 48;

/// The value that has this fact, plus `gap`, is at most `limit`.
#[derive(Clone, Copy)]
pub struct Limit {
    pub sign: Sign,
    pub limit: Operand,
    pub gap: i128,
}

#[derive(Clone, Default)]
struct Known {
    /// The pure operation or unchanging load that gives it.
    definition: Option<Op>,
    bounds: Option<Interval>,
    limits: Vec<Limit>,
    /// The pointer that it is an offset from, if not itself.
    origin: Option<Operand>,
    in_scope: bool,
}

enum Undo {
    Definition(Value),
    Bounds(Value, Option<Interval>),
    Limit(Value),
}

pub struct ValueTable<'a> {
    module: &'a Module,
    pub function: &'a mut Function,
    pub settings: &'a Settings,
    params: &'a [KernelParam],
    /// For each value, its place in `known`. Most values of the old code never get one.
    places: Vec<usize>,
    /// In order of birth, after one entry that knows nothing.
    known: Vec<Known>,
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
        let places = vec![0; function.values.len()];
        let mut table = ValueTable {
            module,
            function,
            settings,
            params,
            places,
            known: vec![Known::default()],
            results: FxHashMap::default(),
            undo: Vec::new(),
        };
        for param in table.function.params.clone() {
            let is_address = !params.is_empty() && table.function.values[param] == Type::Ptr;
            table.define_with(param, is_address.then_some(NON_NULL), None);
        }
        table
    }

    fn of(&self, value: Value) -> &Known {
        &self.known[self.places[index(value)]]
    }

    fn of_mut(&mut self, value: Value) -> &mut Known {
        &mut self.known[self.places[index(value)]]
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        self.function.type_of(operand)
    }

    pub fn new_value(&mut self, ty: Type) -> Value {
        self.places.push(0);
        self.function.values.alloc(ty)
    }

    /// Rises with each definition.
    pub fn now(&self) -> usize {
        self.known.len()
    }

    /// Zero for what is not a value.
    pub fn birth(&self, operand: Operand) -> usize {
        match operand {
            Operand::Value(value) => self.places[index(value)],
            _ => 0,
        }
    }

    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    /// Forgets what only held since `mark`. What a definition itself implies stays known.
    pub fn restore(&mut self, mark: usize) {
        while self.undo.len() > mark {
            match self.undo.pop().expect("longer than the mark") {
                Undo::Definition(value) => self.of_mut(value).in_scope = false,
                Undo::Bounds(value, old) => self.of_mut(value).bounds = old,
                Undo::Limit(value) => drop(self.of_mut(value).limits.pop()),
            }
        }
    }

    /// Brings in a value of which nothing is known yet.
    pub fn define(&mut self, value: Value) {
        self.define_with(value, None, None);
    }

    pub fn define_with(&mut self, value: Value, bounds: Option<Interval>, origin: Option<Operand>) {
        self.places[index(value)] = self.known.len();
        self.known.push(Known {
            definition: None,
            bounds,
            limits: Vec::new(),
            origin,
            in_scope: true,
        });
    }

    /// Brings in the result of an operation that always gives the same.
    pub fn define_as(&mut self, value: Value, op: &Op, bounds: Option<Interval>) {
        let sources = derived_from(op).filter(|_| self.function.values[value] == Type::Ptr);
        let origin = sources.and_then(|[a, b]| {
            Some(self.underlying_object(a)).filter(|&a| a == self.underlying_object(b))
        });
        self.define_with(value, bounds, origin);
        self.of_mut(value).definition = Some(op.clone());
        self.results
            .insert((op.clone(), self.function.values[value]), value);
        self.undo.push(Undo::Definition(value));
    }

    /// A value in scope that this operation gave.
    pub fn find(&self, op: &Op, ty: Type) -> Option<Value> {
        let value = *self.results.get(&(op.clone(), ty))?;
        self.of(value).in_scope.then_some(value)
    }

    /// What a test is known to give here, from an earlier copy of it.
    pub fn known_truth(&self, test: &Op) -> Option<bool> {
        match self.sharpen(self.find(test, Type::Bool)?.into()) {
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
    pub fn sharpen(&self, operand: Operand) -> Operand {
        if let Operand::Value(value) = operand
            && let Some(bounds) = self.of(value).bounds
            && bounds.low == bounds.high
        {
            return Operand::constant(self.function.values[value], bounds.low as u128);
        }
        operand
    }

    pub fn interval(&self, operand: Operand) -> Option<Interval> {
        match operand {
            Operand::Const(ty, bits) if is_bounded(ty) => Some(Interval::exactly(bits as i128)),
            Operand::Value(value) => self.of(value).bounds,
            Operand::Slot(_) | Operand::Global(_) => Some(NON_NULL),
            _ => None,
        }
    }

    /// The least and greatest that an operand of a bounded type can be.
    pub fn range(&self, operand: Operand, sign: Sign) -> Interval {
        let ty = self.type_of(operand);
        match self.interval(operand) {
            Some(bounds) => bounds.read_as(ty, sign),
            None => Interval::full(ty, sign),
        }
    }

    /// Learns that an operand, read with `sign`, is within `bounds`.
    pub fn narrow(&mut self, operand: Operand, sign: Sign, bounds: Interval) {
        let Operand::Value(value) = operand else {
            return;
        };
        let old = self.of(value).bounds;
        let new = self
            .range(operand, sign)
            .intersect(bounds)
            .and_then(|new| new.wrapped(self.function.values[value]));
        if new.is_some_and(|new| old.is_none_or(|old| new.width() < old.width())) {
            self.of_mut(value).bounds = new;
            self.undo.push(Undo::Bounds(value, old));
        }
    }

    pub fn limits(&self, operand: Operand) -> &[Limit] {
        match operand {
            Operand::Value(value) => &self.of(value).limits,
            _ => &[],
        }
    }

    pub fn add_limit(&mut self, value: Value, limit: Limit) {
        self.of_mut(value).limits.push(limit);
        self.undo.push(Undo::Limit(value));
    }

    /// The pointer whose allocation an address is in.
    pub fn underlying_object(&self, address: Operand) -> Operand {
        match address {
            Operand::Value(value) => self.of(value).origin.unwrap_or(address),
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
