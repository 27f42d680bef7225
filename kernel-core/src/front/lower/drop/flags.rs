//! Drop flags, which record at run time which parts of a variable hold a value.
//!
//! rustc's drop elaboration (`rustc_mir_transform::elaborate_drops`) uses dataflow to find the
//! drops that need a flag. Here every part that can be moved out by itself gets one, and the
//! optimiser removes the flags whose value is known.

use std::cell::RefCell;
use std::rc::Rc;

use super::array_moves::ArrayMoves;
use crate::front::lower::{Builder, Lowered, Place};

use crate::front::types::{Head, Ty};
use crate::ir::{Access, Operand, Type};

/// A longer array has one flag, so no element with a destructor can be moved out of it.
const FLAGGED_ELEMENTS: u64 = 64;
/// Parts that are nested deeper than this share one flag, so they cannot be moved out alone.
const FLAGGED_DEPTH: u32 = 6;

/// The flags of a value and of its parts, like a tree of rustc's move paths.
pub struct DropFlags {
    /// The address of the flag that says whether the value is initialised. For an enum with
    /// `parts`, it says only that the tag can be read.
    own: Operand,
    /// The flags of each variant's fields; empty if the value is dropped as a whole.
    parts: Vec<Vec<Option<Rc<DropFlags>>>>,
    /// For an array, the elements that patterns have moved out of it.
    pub moves: Option<RefCell<ArrayMoves>>,
}

impl DropFlags {
    pub fn field(&self, variant: usize, index: usize) -> Option<Rc<DropFlags>> {
        self.parts.get(variant)?.get(index)?.clone()
    }

    /// Whether the value, or a part that has flags, is an array.
    pub fn has_array(&self) -> bool {
        let mut parts = self.parts.iter().flatten().flatten();
        self.moves.is_some() || parts.any(|part| part.has_array())
    }

    /// The flags of `count` elements of an array, starting at `first`.
    pub fn run(&self, first: usize, count: usize) -> Option<Rc<DropFlags>> {
        let elements = self.parts.first()?.get(first..first + count)?;
        Some(Rc::new(DropFlags {
            own: self.own,
            parts: vec![elements.to_vec()],
            moves: None,
        }))
    }
}

impl Builder<'_, '_> {
    pub fn new_flags(&mut self, ty: Ty, depth: u32) -> Lowered<Option<Rc<DropFlags>>> {
        let layout = self.layout(ty)?;
        if !layout.needs_drop {
            return Ok(None);
        }
        let fields: Vec<Vec<Ty>> = match (ty.head(), ty.array_length()) {
            _ if depth == FLAGGED_DEPTH => Vec::new(),
            (Head::Adt(def), _) if self.program.has_destructor(def) => Vec::new(),
            (_, Some(length @ ..=FLAGGED_ELEMENTS)) if depth < 2 => {
                vec![vec![ty.args()[0]; length as usize]]
            }
            _ => layout
                .variants
                .iter()
                .map(|fields| fields.iter().map(|field| field.1).collect())
                .collect(),
        };
        let variant = |fields: Vec<Ty>| {
            fields
                .into_iter()
                .map(|ty| self.new_flags(ty, depth + 1))
                .collect()
        };
        let parts = fields.into_iter().map(variant).collect::<Lowered<_>>()?;
        let own = self.stack_slot(1, 1);
        self.drop_flags.push(own);
        let moves = ty
            .array_length()
            .map(|_| ArrayMoves::new(self.nesting).into());
        Ok(Some(Rc::new(DropFlags { own, parts, moves })))
    }

    /// Fails if a move out of `place` could not be recorded, so that its value would drop twice.
    pub fn ensure_movable(&mut self, place: &Place) -> Lowered<()> {
        if !place.layout.needs_drop || place.flags.is_some() || self.is_constant {
            return Ok(());
        }
        let ty = self.program.show(place.ty);
        let message = format!(
            "a `{ty}`, which has a destructor, is moved out of a long array or a deeply nested value"
        );
        let help = "move the whole value, or use `into_iter` or `mem::replace`";
        self.refuse(message, help)
    }

    pub fn set_flag(&mut self, address: Operand, is_set: bool) {
        self.emit_store(address, Operand::bool(is_set), 1, Access::Plain);
    }

    /// Records whether `place`, with all its parts, holds a value.
    pub fn set_initialized(&mut self, place: &Place, is_initialized: bool) {
        let mut all = Vec::from_iter(place.flags.as_deref());
        while let Some(flags) = all.pop() {
            self.set_flag(flags.own, is_initialized);
            if is_initialized && let Some(moves) = &flags.moves {
                moves.borrow_mut().refill();
            }
            all.extend(flags.parts.iter().flatten().flatten().map(|part| &**part));
        }
    }

    /// Drops whatever `place` holds. A place without flags is taken to be fully initialised.
    pub fn drop_place(&mut self, place: &Place) {
        // Every layout on the way is part of this place's own, so none can fail.
        let _ = self.drop_flagged(place);
        self.set_initialized(place, false);
    }

    fn drop_flagged(&mut self, place: &Place) -> Lowered<()> {
        let Some(flags) = &place.flags else {
            return self.call_drop_glue(place);
        };
        let parts = |this: &mut Self, variant: usize| {
            let count = flags.parts[variant].len();
            let order = match &flags.moves {
                Some(moves) if this.is_reachable => {
                    this.or_fail(moves.borrow_mut().next_order(count))?
                }
                _ => (0..count).collect(),
            };
            let mut owned = order
                .into_iter()
                .filter(|&index| flags.parts[variant][index].is_some());
            owned.try_for_each(|index| {
                this.field(place, variant, index)
                    .and_then(|part| this.drop_flagged(&part))
            })
        };
        if flags.parts.len() == 1 {
            return parts(self, 0);
        }
        let is_initialized = self.emit_load(flags.own, Type::Bool, 1, Access::Plain);
        self.when(is_initialized, |this| match flags.parts.len() {
            0 => _ = this.call_drop_glue(place),
            _ => this.for_each_variant(place, |this, variant| _ = parts(this, variant)),
        });
        Ok(())
    }
}
