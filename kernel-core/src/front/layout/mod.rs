//! The memory layout of concrete types.
//!
//! This mirrors `rustc_ty_utils::layout` and the `LayoutCalculator` of `rustc_abi`. Rust does not
//! specify these layouts, but a kernel can observe them through `size_of`, `offset_of!` and
//! `transmute`, so rustc's choices are reproduced exactly. Where that is not possible, a layout is
//! marked approximate, and observing it is an error.
//!
//! - `univariant` lays out structs, tuples, closures, unions and single variants.
//! - `enums` chooses between a tag and a niche.
//! - `scalars` lists the scalars that carry a small value through the IR.
//! - `repr` reads `#[repr]` attributes and discriminants.
//! - `properties` says what a type contains, and where it can live.
//! - `verify` has a newer toolchain check the layouts that a kernel observes.

mod enums;
mod properties;
mod repr;
mod scalars;
mod univariant;
mod verify;

use std::rc::Rc;

pub use self::enums::Tag;
pub use self::repr::Repr;
use self::univariant::StructKind;
use super::assumptions::TypeAssumption;
use super::error::DeferredError;
use super::limits::TYPE_BYTES;
use super::names::{AdtKind, DefId};
use super::program::Program;
use super::query::QueryCache;
use super::types::{Head, Ty};
use crate::ir::{Sign, Type};

/// The results of this module's queries.
#[derive(Default)]
pub struct Tables {
    layouts: QueryCache<Ty, Result<Rc<Layout>, DeferredError>>,
    discriminants: QueryCache<DefId, Result<i128, DeferredError>>,
}

/// The library types that have the same fields as on the host, and so the same layout. Any other
/// library type is approximate, unless it is `repr(C)`.
const SAME_AS_STD: &[&str] = &[
    "AssertUnwindSafe",
    "Bound",
    "BuildHasherDefault",
    "Cell",
    "ControlFlow",
    "Dim3",
    "FpCategory",
    "Infallible",
    "ManuallyDrop",
    "Mask",
    "MaybeUninit",
    "NonNull",
    "NonZero",
    "Option",
    "Ordering",
    "PhantomData",
    "PhantomPinned",
    "Pin",
    "Poll",
    "Range",
    "RangeFrom",
    "RangeFull",
    "RangeInclusive",
    "RangeTo",
    "RangeToInclusive",
    "Result",
    "Reverse",
    "Saturating",
    "Simd",
    "Slot",
    "UnsafeCell",
    "Wrapping",
    "bf16",
    "f16",
];

/// The values of an address that cannot be null.
const NON_ZERO: (u128, u128) = (1, u64::MAX as u128);

/// A scalar with invalid values, which an enclosing enum can use to encode its variants.
#[derive(Clone, Copy, Debug)]
pub struct Niche {
    pub offset: u64,
    pub repr: Type,
    /// The inclusive range of valid values, which may wrap around.
    pub valid: (u128, u128),
}

impl Niche {
    /// How many invalid values it has.
    fn available(self) -> u128 {
        self.repr
            .truncate(self.valid.0.wrapping_sub(self.valid.1.wrapping_add(1)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// For an unsized type, this and `align` are the least that they can be.
    pub size: u64,
    pub align: u64,
    /// The offset and type of each field of each variant.
    pub variants: Vec<Vec<(u64, Ty)>>,
    /// The type and size of an element, for an array, slice or `str`.
    pub element: Option<(Ty, u64)>,
    pub tag: Tag,
    niche: Option<Niche>,
    /// The offset and type of each scalar that carries a value, or `None` if it is passed by
    /// address.
    pub scalars: Option<Vec<(u64, Type)>>,
    pub needs_drop: bool,
    pub is_uninhabited: bool,
    /// Whether it contains an `UnsafeCell`, which makes it `!Freeze` in rustc's terms.
    pub has_cell: bool,
    /// Whether a `Simd` is part of it.
    pub has_vector: bool,
    /// Whether rustc may give it another size.
    pub is_approximate: bool,
}

impl Layout {
    fn scalar(repr: Type, valid: Option<(u128, u128)>) -> Layout {
        let stored = if repr == Type::Bool { Type::I8 } else { repr };
        Layout {
            size: repr.size(),
            align: repr.size(),
            niche: valid.map(|valid| Niche {
                offset: 0,
                repr: stored,
                valid,
            }),
            scalars: Some(vec![(0, repr)]),
            ..Layout::default()
        }
    }

    /// The layout of `()`.
    pub fn empty() -> Layout {
        Layout {
            align: 1,
            scalars: Some(Vec::new()),
            ..Layout::default()
        }
    }

    /// The type of its first scalar, which for a primitive is its own.
    pub fn first_scalar(&self) -> Type {
        let first = self.scalars.iter().flatten().next();
        first.map_or(Type::I8, |scalar| scalar.1)
    }

    /// Takes on the properties that follow from containing `part`.
    fn absorb(&mut self, part: &Layout) {
        self.needs_drop |= part.needs_drop;
        self.has_cell |= part.has_cell;
        self.has_vector |= part.has_vector;
        self.is_approximate |= part.is_approximate;
    }

    /// Whether this variant has no values because it holds a `!`.
    pub fn is_impossible(&self, variant: usize) -> bool {
        let mut fields = self.variants.get(variant).into_iter().flatten();
        fields.any(|field| field.1.head() == Head::Never)
    }

    /// The offset and type of a field, or of an array's element.
    pub fn field(&self, variant: usize, index: usize) -> Result<(u64, Ty), DeferredError> {
        let element = self.element.map(|(ty, size)| (size * index as u64, ty));
        let found = element.or_else(|| self.variants.get(variant)?.get(index).copied());
        found.ok_or_else(|| DeferredError::invalid("this type has no such field"))
    }
}

/// The type and layout of each field of one variant.
type Fields = Vec<(Ty, Rc<Layout>)>;

/// No device can create a variant that owns heap memory, so such a field is laid out as a `!`. The
/// other variants can then be used, as in an error type that may hold a `String`.
fn impossible_part() -> (Ty, Rc<Layout>) {
    let layout = Layout {
        is_uninhabited: true,
        is_approximate: true,
        needs_drop: true,
        ..Layout::empty()
    };
    (Head::Never.into(), Rc::new(layout))
}

fn too_large() -> DeferredError {
    DeferredError::limit(format!("a type takes more than {} MiB", TYPE_BYTES >> 20))
}

impl Program {
    pub fn layout(&self, ty: Ty) -> Result<Rc<Layout>, DeferredError> {
        self.tables().layout.layouts.try_get(ty, || {
            let layout = self.compute_layout(ty)?;
            (layout.size <= TYPE_BYTES)
                .then(|| Rc::new(layout))
                .ok_or_else(too_large)
        })
    }

    fn field_layouts(&self, types: impl IntoIterator<Item = Ty>) -> Result<Fields, DeferredError> {
        let part = |ty: Ty| Ok((ty, self.layout(ty)?));
        types.into_iter().map(part).collect()
    }

    fn compute_layout(&self, ty: Ty) -> Result<Layout, DeferredError> {
        let plain = Repr::default();
        Ok(match ty.head() {
            Head::Bool => Layout::scalar(Type::Bool, Some((0, 1))),
            Head::Char => Layout::scalar(Type::I32, Some((0, char::MAX.into()))),
            Head::Int(int) => Layout::scalar(int.repr, None),
            Head::Float(repr) => Layout::scalar(repr, None),
            Head::Never => Layout {
                is_uninhabited: true,
                ..Layout::empty()
            },
            Head::FnItem(_) => Layout::empty(),
            // A function pointer, like a vtable pointer, is only a number that a dispatcher tests.
            Head::FnPtr => Layout::scalar(Type::I64, Some(NON_ZERO)),
            Head::Dyn => Layout {
                scalars: None,
                needs_drop: true,
                has_cell: true,
                ..Layout::empty()
            },
            Head::Ref(_) | Head::Ptr(_) => {
                let pointee = ty.args()[0];
                if let Head::Error(error) = pointee.head() {
                    return Err(error);
                }
                let non_null = matches!(ty.head(), Head::Ref(_)).then_some(NON_ZERO);
                let thin = Layout::scalar(Type::Ptr, non_null);
                let tail = self.struct_tail(pointee);
                let vtable = (tail.head() == Head::Dyn).then_some(Niche {
                    offset: 8,
                    repr: Type::I64,
                    valid: NON_ZERO,
                });
                if tail.is_unsized() {
                    Layout {
                        size: 16,
                        scalars: Some(vec![(0, Type::Ptr), (8, Type::I64)]),
                        niche: thin.niche.or(vtable),
                        ..thin
                    }
                } else {
                    thin
                }
            }
            Head::Str => self.sequence(Ty::int(Sign::Unsigned, Type::I8), None)?,
            Head::Slice => self.sequence(ty.args()[0], None)?,
            Head::Array if let Some(length) = ty.array_length() => {
                self.sequence(ty.args()[0], Some(length))?
            }
            Head::Tuple => {
                let fields = self.field_layouts(ty.args().iter().copied())?;
                univariant::layout(&fields, plain, StructKind::MaybeUnsized)
            }
            Head::Closure(owner, index) => {
                let captures = &self.thir(owner)?.closures[index as usize].captures;
                let types = captures.iter().map(|capture| capture.stored_type());
                let fields =
                    self.field_layouts(types.map(|field| self.monomorphize(field, ty.args())))?;
                let mut layout = univariant::layout(&fields, plain, StructKind::AlwaysSized);
                layout.is_approximate |= captures.iter().any(|capture| capture.is_imprecise);
                layout
            }
            Head::Adt(def) => self.adt_layout(def, ty)?,
            _ => return Err(self.why_not_concrete(ty)),
        })
    }

    /// An array, or with no `length` a slice.
    fn sequence(&self, element: Ty, length: Option<u64>) -> Result<Layout, DeferredError> {
        let item = self.layout(element)?;
        let count = length.unwrap_or(0);
        let mut layout = Layout {
            size: item.size.checked_mul(count).ok_or_else(too_large)?,
            align: item.align,
            element: Some((element, item.size)),
            niche: item.niche.filter(|_| count > 0),
            scalars: length.and_then(|count| scalars::repeated(&item, count)),
            is_uninhabited: item.is_uninhabited && count > 0,
            ..Layout::default()
        };
        layout.absorb(&item);
        layout.needs_drop &= length != Some(0);
        Ok(layout)
    }

    /// The concrete types of the fields of one variant of `ty`.
    pub fn variant_types(&self, variant: DefId, ty: Ty) -> impl Iterator<Item = Ty> {
        self.field_types(variant)
            .iter()
            .map(move |&field| self.monomorphize(field, ty.args()))
    }

    fn adt_layout(&self, def: DefId, ty: Ty) -> Result<Layout, DeferredError> {
        let (item, repr) = (self.def(def), self.repr(def));
        self.host_only(ty)
            .or(item.attr_macro_error)
            .map_or(Ok(()), Err)?;
        let part = |field| match self.layout(field) {
            Err(_) if item.is_enum() && self.owns_heap_memory(field) => Ok(impossible_part()),
            layout => Ok((field, layout?)),
        };
        let variants =
            (self.variants(def)).map(|variant| self.variant_types(variant, ty).map(part).collect());
        let variants = variants.collect::<Result<Vec<Fields>, DeferredError>>()?;
        let mut layout = match item.as_adt().map(|adt| adt.kind) {
            Some(AdtKind::Enum) => {
                let discriminants = (0..variants.len()).map(|index| self.discriminant(def, index));
                let discriminants = discriminants.collect::<Result<Vec<_>, _>>()?;
                enums::layout(&variants, &discriminants, repr)
            }
            Some(AdtKind::Union) => univariant::union(&variants[0], repr),
            _ if self.may_be_unsized(def) => {
                univariant::layout(&variants[0], repr, StructKind::MaybeUnsized)
            }
            _ => univariant::layout(&variants[0], repr, StructKind::AlwaysSized),
        };
        if self.has_destructor(def) {
            layout.needs_drop = true;
        } else if self.unexpanded_macro_of(ty).is_some()
            && !self.implements(ty, self.core("marker::Copy"))?
        {
            self.assume(ty, TypeAssumption::NoImpl(self.core("ops::Drop")));
        }
        if item.krate.is_library() {
            let is_cell = def == self.core("cell::UnsafeCell");
            layout.has_cell |= is_cell;
            layout.niche = layout.niche.filter(|_| !is_cell);
            layout.needs_drop &= def != self.core("mem::ManuallyDrop");
            layout.is_approximate |= !repr.is_c && !SAME_AS_STD.contains(&item.name.as_str());
        }
        if item.has_library_attr("vector") {
            (layout.has_vector, layout.scalars) = (true, None);
        }
        if item.has_library_attr("niche_zero") {
            let first = layout.scalars.iter().flatten().next();
            layout.niche = first.map(|&(offset, repr)| Niche {
                offset,
                repr,
                valid: (1, repr.truncate(u128::MAX)),
            });
        }
        Ok(layout)
    }
}
