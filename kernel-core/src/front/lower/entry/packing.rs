//! Checks that parameters are plain data, and describes how the host must write them.
//!
//! Rust does not promise a layout for tuples, `Option` or most structs. So the host stub copies
//! such a value field by field, to the offsets that a [`Packing`] lists, and copies bytes only
//! where a `repr` fixes the layout.

use crate::front::error::DeferredError;
use crate::front::lower::{Builder, Lowered};
use crate::front::names::DefId;
use crate::front::types::{Head, Ty};
use crate::ir::Operand;
use crate::{Packing, Shape};

const MAX_NAMED_ELEMENTS: u64 = 8;

impl Builder<'_, '_> {
    /// Checks that `ty` can be passed by value, and returns its packing. The code that writes it is
    /// generated next to the function `stub`, so it can reach only the fields that are visible
    /// there.
    pub fn value_packing(&mut self, ty: Ty, stub: DefId) -> Lowered<Packing> {
        let program = self.program;
        let is_address = |part: Ty| {
            program.is_not_plain_data(part) || matches!(part.head(), Head::Ptr(_) | Head::FnPtr)
        };
        self.refuse_addresses("a parameter passed by value", ty, &is_address)?;
        self.packing(ty, stub)
    }

    /// The offset and path of each innermost field of a value, for messages. Only short arrays are
    /// taken apart.
    pub fn parts(&mut self, ty: Ty) -> Lowered<Vec<(u64, String)>> {
        let (program, layout) = (self.program, self.layout(ty)?);
        let named = |names: Vec<String>| {
            let paths = names.into_iter().map(|name| format!(".{name}"));
            Vec::from_iter(paths.zip(layout.variants[0].iter().copied()))
        };
        let fields = match (ty.head(), layout.element) {
            _ if layout.size == 0 => Vec::new(),
            (_, Some((element, stride))) if layout.size <= MAX_NAMED_ELEMENTS * stride => {
                let elements = 0..layout.size / stride;
                Vec::from_iter(elements.map(|at| (format!("[{at}]"), (at * stride, element))))
            }
            (Head::Tuple, _) => named((0..ty.args().len()).map(|at| at.to_string()).collect()),
            (Head::Adt(def), None) if !program.def(def).is_enum() => {
                let fields = program.variant(def, 0).1.fields.iter();
                named(fields.map(|field| field.name.to_string()).collect())
            }
            _ => return Ok(vec![(0, String::new())]),
        };
        let mut parts = Vec::new();
        for (path, (start, ty)) in fields {
            let inner = self.parts(ty)?.into_iter();
            parts.extend(inner.map(|(offset, rest)| (start + offset, format!("{path}{rest}"))));
        }
        Ok(parts)
    }

    /// Checks that the buffer element type `ty` holds no reference and no address of code. The
    /// `Pod` bound covers the rest.
    pub fn check_element(&mut self, ty: Ty) -> Lowered<()> {
        let program = self.program;
        let is_address =
            |part: Ty| program.points_to_code(part) || matches!(part.head(), Head::Ref(_));
        self.refuse_addresses("a buffer's elements", ty, &is_address)
    }

    /// Fails if a part of `ty`, which is described as `what`, is an address according to `test`.
    fn refuse_addresses(&mut self, what: &str, ty: Ty, test: &impl Fn(Ty) -> bool) -> Lowered<()> {
        let Some(address) = self.or_fail(self.program.find_part(ty, test))? else {
            return Ok(());
        };
        let (name, holds) = (self.program.show(ty), self.place_of(ty, address, test));
        let message = format!("{what} must be plain data, and `{name}` is not{holds}");
        let help = match self.program.points_to_code(address) {
            true => "pass an enum or an index, and choose the function or type in the kernel",
            false => {
                "pass memory as a parameter of its own, with its type written out: `&[T]`, `&mut T` or `&[Slot<T>]`"
            }
        };
        self.refuse(message, help)
    }

    /// Returns the end of a message that says where `ty` holds `part`, which `test` found.
    fn place_of(&self, mut ty: Ty, part: Ty, test: &impl Fn(Ty) -> bool) -> String {
        let (program, mut path) = (self.program, String::new());
        while ty != part {
            let steps: Vec<(String, Ty)> = match ty.head() {
                Head::Array => vec![("[..]".to_owned(), ty.args()[0])],
                Head::Tuple => (0..)
                    .map(|at| format!(".{at}"))
                    .zip(ty.args().iter().copied())
                    .collect(),
                Head::Adt(def) => (program.variants(def).enumerate())
                    .flat_map(|(index, variant)| {
                        let prefix = match program.def(def).is_enum() {
                            true => format!(".{}", program.def(variant).name),
                            false => String::new(),
                        };
                        let fields = program.variant(def, index).1.fields.iter();
                        let names = fields.map(move |field| format!("{prefix}.{}", field.name));
                        names.zip(program.variant_types(variant, ty))
                    })
                    .collect(),
                _ => Vec::new(),
            };
            let leads_there = |step: &(_, Ty)| program.find_part(step.1, test) == Ok(Some(part));
            let Some((name, field)) = steps.into_iter().find(leads_there) else {
                return format!(": it holds a `{}`", program.show(part));
            };
            path += &name;
            ty = field;
        }
        match path.as_str() {
            "" => String::new(),
            path => format!(": it holds a `{}` at `{path}`", program.show(part)),
        }
    }

    fn fields_packing(&mut self, ty: Ty, stub: DefId, names: Vec<String>) -> Lowered<Packing> {
        let layout = self.layout(ty)?;
        let field = |(name, &(offset, ty)): (String, &(u64, Ty))| {
            Ok((name, offset, self.packing(ty, stub)?))
        };
        let fields = names.into_iter().zip(&layout.variants[0]).map(field);
        fields.collect::<Lowered<_>>().map(Packing::Fields)
    }

    fn option_packing(&mut self, ty: Ty, stub: DefId) -> Lowered<Packing> {
        let (program, place) = (self.program, self.place_at(Operand::usize(0), None, ty)?);
        let variant = |path| program.def(program.core(path)).as_variant();
        let index = |path| variant(path).map_or(0, |variant| variant.index);
        let variants = [index("option::Option::None"), index("option::Option::Some")];
        let [none, some] = variants.map(|variant| match self.encode_tag(&place, variant) {
            Some((offset, Operand::Const(repr, bits))) => {
                (offset, bits.to_le_bytes()[..repr.size() as usize].to_vec())
            }
            _ => (0, Vec::new()),
        });
        let (offset, payload) = self.or_fail(place.layout.field(variants[1], 0))?;
        Ok(Packing::Option {
            none,
            some,
            payload: (offset, Box::new(self.packing(payload, stub)?)),
        })
    }

    fn packing(&mut self, ty: Ty, stub: DefId) -> Lowered<Packing> {
        let (program, layout) = (self.program, self.layout(ty)?);
        let bytes = Packing::Bytes(Shape {
            size: layout.size,
            align: layout.align,
        });
        let is_bytes = |packing: &Packing| matches!(packing, Packing::Bytes(_));
        let def = match (ty.head(), layout.element) {
            _ if layout.size == 0 => return Ok(bytes),
            (Head::Tuple, _) => {
                let names = (0..ty.args().len()).map(|at| at.to_string());
                return self.fields_packing(ty, stub, names.collect());
            }
            (_, Some((element, stride))) => {
                let element = Box::new(self.packing(element, stub)?);
                return Ok(if is_bytes(&element) {
                    bytes
                } else {
                    Packing::Elements { stride, element }
                });
            }
            (Head::Adt(def), _) if def == program.core("option::Option") => {
                return self.option_packing(ty, stub);
            }
            (Head::Adt(def), _) => def,
            _ => return Ok(bytes),
        };
        let (item, repr) = (program.def(def), program.repr(def));
        // A library type of one field is transparent in std, and its public fields are std's.
        let is_library_struct =
            item.krate.is_library() && !item.is_enum() && !layout.is_approximate;
        let is_fixed = repr.is_c
            || repr.is_transparent
            || repr.int.is_some()
            || is_library_struct && layout.variants[0].len() == 1;
        let mut all_bytes = true;
        for &(_, field) in layout.variants.iter().flatten() {
            all_bytes &= is_bytes(&self.packing(field, stub)?);
        }
        if is_fixed && all_bytes {
            return Ok(bytes);
        }
        if (is_fixed || is_library_struct) && !item.is_enum() && !program.is_union(def) {
            let (fields, module) = (
                &program.variant(def, 0).1.fields,
                program.def(stub).scope.module,
            );
            if (fields.iter()).all(|field| program.is_visible(field.visibility, module)) {
                let names = fields.iter().map(|field| field.name.to_string());
                return self.fields_packing(ty, stub, names.collect());
            }
        }
        let name = program.show(ty);
        let unfixed = format!("`{name}` has no fixed layout, so it cannot be a parameter");
        Err(self.fail(match (is_fixed, item.krate.is_library()) {
            (_, true) => DeferredError::device(unfixed, "pass its parts instead"),
            (true, _) => DeferredError::device(
                format!("`{name}` holds a tuple or `Option`, whose layout is not fixed, where the launch cannot reach it"),
                "hold a struct or enum with a `repr` instead",
            ),
            (false, _) => DeferredError::device(unfixed, format!("add `#[repr({})]` to its definition", if item.is_enum() { "u8" } else { "C" })),
        }))
    }
}
