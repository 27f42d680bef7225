//! Where the parts of a concrete type lie in memory, by the rules that rustc follows.

mod confirm;
mod enums;
mod facts;
mod leaves;
mod record;

use std::rc::Rc;

pub use self::enums::Tag;
pub use self::facts::Repr;
use self::record::{Placement, Tail};
use super::assumptions::TypeAssumption;
use super::intern::DeferredError;
use super::limits::TYPE_BYTES;
use super::names::{AdtKind, DefId};
use super::program::Program;
use super::types::{Head, Ty};
use crate::ir::{Sign, Type};

/// Types of the device library whose definition is std's, so that their size is too. `repr(C)` says the same.
const MIRRORED: &[&str] = &[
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

/// A scalar with values that it never has, which an enum can use as tags.
#[derive(Clone, Copy, Debug)]
pub struct Niche {
    pub offset: u64,
    pub repr: Type,
    /// The values that it does have, inclusive and maybe wrapping.
    pub valid: (u128, u128),
}

impl Niche {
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
    /// The scalars that carry a value, and their offsets; `None` if it travels by address.
    pub leaves: Option<Vec<(u64, Type)>>,
    pub needs_drop: bool,
    pub is_uninhabited: bool,
    /// Whether it can change behind a shared reference.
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
            leaves: Some(vec![(0, repr)]),
            ..Layout::default()
        }
    }

    /// The layout of `()`.
    pub fn empty() -> Layout {
        Layout {
            align: 1,
            leaves: Some(Vec::new()),
            ..Layout::default()
        }
    }

    /// The type of its first scalar, which for a primitive is its own.
    pub fn first_leaf(&self) -> Type {
        let first = self.leaves.iter().flatten().next();
        first.map_or(Type::I8, |leaf| leaf.1)
    }

    /// Takes on what follows from holding a `part`.
    fn absorb(&mut self, part: &Layout) {
        self.needs_drop |= part.needs_drop;
        self.has_cell |= part.has_cell;
        self.has_vector |= part.has_vector;
        self.is_approximate |= part.is_approximate;
    }

    /// Whether no value is of this variant, as it holds a `!`.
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

/// The fields of one variant, laid out each by itself.
type Parts = Vec<(Ty, Rc<Layout>)>;

/// No device can make a variant that owns heap memory, so such a field is laid out as a `!`. The
/// enum's other variants can then be used, as with an error type that may hold a `String`.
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
        self.caches.layouts.try_get(ty, || {
            let layout = self.compute_layout(ty)?;
            if layout.size > TYPE_BYTES {
                Err(too_large())
            } else {
                Ok(Rc::new(layout))
            }
        })
    }

    fn parts(&self, types: impl IntoIterator<Item = Ty>) -> Result<Parts, DeferredError> {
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
            // It is a number that a dispatcher tests, and so is a vtable.
            Head::FnPtr => Layout::scalar(Type::I64, Some(NON_ZERO)),
            Head::Dyn => Layout {
                leaves: None,
                needs_drop: true,
                has_cell: true,
                ..Layout::empty()
            },
            Head::Ref(_) | Head::Ptr(_) => {
                let pointee = ty.args()[0];
                if let Head::Unknown(error) = pointee.head() {
                    return Err(error);
                }
                let non_null = matches!(ty.head(), Head::Ref(_)).then_some(NON_ZERO);
                let (thin, tail) = (
                    Layout::scalar(Type::Ptr, non_null),
                    self.struct_tail(pointee),
                );
                let vtable = (tail.head() == Head::Dyn).then_some(Niche {
                    offset: 8,
                    repr: Type::I64,
                    valid: NON_ZERO,
                });
                if tail.is_unsized() {
                    Layout {
                        size: 16,
                        leaves: Some(vec![(0, Type::Ptr), (8, Type::I64)]),
                        niche: thin.niche.or(vtable),
                        ..thin
                    }
                } else {
                    thin
                }
            }
            Head::Str => self.sequence(Ty::int(Sign::Unsigned, Type::I8), None)?,
            Head::Slice => self.sequence(ty.args()[0], None)?,
            Head::Array => self.sequence(
                ty.args()[0],
                Some(ty.array_length().ok_or_else(|| self.why_no_layout(ty))?),
            )?,
            Head::Tuple => record::layout(
                &self.parts(ty.args().iter().copied())?,
                plain,
                Placement::Free(Tail::Kept),
            ),
            Head::Closure(owner, index) => {
                let captures = self.body(owner)?.closures[index as usize].captures.clone();
                let parts = self.parts(
                    captures
                        .iter()
                        .map(|capture| self.instantiate(capture.stored_type(), ty.args())),
                )?;
                let is_approximate = captures.iter().any(|capture| capture.is_coarse);
                let layout = record::layout(&parts, plain, Placement::Free(Tail::Moved));
                Layout {
                    is_approximate: layout.is_approximate || is_approximate,
                    ..layout
                }
            }
            Head::Adt(def) => self.adt_layout(def, ty)?,
            _ => return Err(self.why_no_layout(ty)),
        })
    }

    fn why_no_layout(&self, ty: Ty) -> DeferredError {
        ty.error().unwrap_or_else(|| self.unsettled(ty))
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
            leaves: length.and_then(|count| leaves::repeated(&item, count)),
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
            .map(move |&field| self.instantiate(field, ty.args()))
    }

    /// The last field of a struct stays last if some instance of the struct is unsized.
    fn tail(&self, adt: DefId) -> Tail {
        if self.may_be_unsized(adt) {
            Tail::Kept
        } else {
            Tail::Moved
        }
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
        let variants = variants.collect::<Result<Vec<Parts>, DeferredError>>()?;
        let mut layout = match item.as_adt().map(|adt| adt.kind) {
            Some(AdtKind::Enum) => {
                let discriminants = (0..variants.len()).map(|index| self.discriminant(def, index));
                enums::layout(
                    &variants,
                    &discriminants.collect::<Result<Vec<_>, _>>()?,
                    repr,
                )
            }
            Some(AdtKind::Union) => record::union(&variants[0], repr),
            _ => record::layout(&variants[0], repr, Placement::Free(self.tail(def))),
        };
        if self.has_destructor(def) {
            layout.needs_drop = true;
        } else if self.unexpanded_macro_of(ty).is_some()
            && !self.implements(ty, self.core("marker::Copy"))
        {
            self.assume(ty, TypeAssumption::NoImpl(self.core("ops::Drop")));
        }
        if item.krate.is_library() {
            let is_cell = def == self.core("cell::UnsafeCell");
            layout.has_cell |= is_cell;
            layout.niche = layout.niche.filter(|_| !is_cell);
            layout.needs_drop &= def != self.core("mem::ManuallyDrop");
            layout.is_approximate |= !repr.is_c && !MIRRORED.contains(&item.name.as_str());
        }
        if item.has_library_attr("vector") {
            (layout.has_vector, layout.leaves) = (true, None);
        }
        if item.has_library_attr("niche_zero") {
            let first = layout.leaves.iter().flatten().next();
            layout.niche = first.map(|&(offset, repr)| Niche {
                offset,
                repr,
                valid: (1, repr.truncate(u128::MAX)),
            });
        }
        Ok(layout)
    }
}
