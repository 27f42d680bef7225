//! Has a newer toolchain verify the layouts that a kernel observes.
//!
//! The layout rules here are those of one Rust release, and a later one may change them. So a
//! toolchain probe asks that rustc for each size, alignment and field offset. A probe cannot name
//! the user's types, so it defines equivalent ones with the same fields and `repr`.

use rustc_hash::FxHashMap;

use crate::FOLLOWED_RELEASE;
use crate::front::error::DeferredError;
use crate::front::names::DefId;
use crate::front::program::Program;
use crate::front::syntax::hygiene::unmarked;
use crate::front::types::{Head, Ty};

struct Probe<'p> {
    program: &'p Program,
    /// The number `n` of the type `T<n>` that the probe defines for each of these.
    numbers: FxHashMap<Ty, usize>,
    items: String,
    /// The constant expressions that must be true.
    facts: Vec<String>,
}

impl Program {
    /// Fails if the toolchain gives `ty` or a part of it another size, alignment or field offset.
    pub fn verify_layout(&self, ty: Ty) -> Result<(), DeferredError> {
        let Some(release) = self.probes.newer_release() else {
            return Ok(());
        };
        let (numbers, items, facts) = Default::default();
        let mut probe = Probe {
            program: self,
            numbers,
            items,
            facts,
        };
        probe.equivalent(ty)?;
        let (items, facts) = (probe.items, probe.facts.join(" & "));
        let probe = format!(
            "use ::std::mem::{{ManuallyDrop, align_of, offset_of, size_of}};
            {items}
            fn probe() {{ let _: HoldsIf<{{ {facts} }}> = (); }}"
        );
        if facts.is_empty() || self.probes.holds(probe) {
            return Ok(());
        }
        Err(DeferredError::device(
            format!(
                "Rust {release} lays out `{}` differently from Rust {FOLLOWED_RELEASE}, which kernels follow",
                self.show(ty)
            ),
            "give it and the types of its fields a `repr`, or pass the number from the host",
        ))
    }
}

impl Probe<'_> {
    /// A type whose pointers have the same metadata as those to `pointee`.
    fn equivalent_pointee(&self, pointee: Ty) -> &'static str {
        match self.program.struct_tail(pointee).head() {
            Head::Dyn => "dyn ::std::marker::Send",
            Head::Slice | Head::Str => "[()]",
            _ => "()",
        }
    }

    /// The text of a type that is laid out as `ty` is.
    fn equivalent(&mut self, ty: Ty) -> Result<String, DeferredError> {
        let (program, args) = (self.program, ty.args());
        Ok(match ty.head() {
            Head::Never => "::std::convert::Infallible".to_owned(),
            Head::FnItem(_) | Head::Dyn => "()".to_owned(),
            Head::FnPtr => "fn()".to_owned(),
            // An unsized type is represented by its smallest instance.
            Head::Str => "[u8; 0]".to_owned(),
            Head::Ref(_) => format!("&'static {}", self.equivalent_pointee(args[0])),
            Head::Ptr(_) => format!("*const {}", self.equivalent_pointee(args[0])),
            Head::Slice => format!("[{}; 0]", self.equivalent(args[0])?),
            Head::Array => format!("[{}; {}]", self.equivalent(args[0])?, program.show(args[1])),
            Head::Tuple | Head::Closure(..) | Head::Adt(_) => {
                let number = match self.numbers.get(&ty) {
                    Some(&number) => number,
                    None => self.define(ty)?,
                };
                format!("T{number}")
            }
            _ => program.show(ty),
        })
    }

    /// Defines the equivalent of `ty`, adds the facts about it, and returns its number.
    fn define(&mut self, ty: Ty) -> Result<usize, DeferredError> {
        let (program, layout, number) =
            (self.program, self.program.layout(ty)?, self.numbers.len());
        self.numbers.insert(ty, number);
        let name = format!("T{number}");
        let (size, align) = (layout.size, layout.align);
        self.facts.push(format!(
            "(size_of::<{name}>() == {size}) & (align_of::<{name}>() == {align})"
        ));
        if let Head::Adt(adt) = ty.head()
            && let Some(path) = program.std_path(adt)
        {
            let argument = |&arg: &Ty| match program.find_part(ty, &|part| part == arg)? {
                Some(_) => self.equivalent(arg),
                None => Ok(self.equivalent_pointee(arg).to_owned()),
            };
            let args = Result::<Vec<_>, _>::from_iter(ty.args().iter().map(argument))?;
            self.items += &format!("type {name} = {path}<{}>;", args.join(", "));
            return Ok(number);
        }
        let mut variants = Vec::new();
        for fields in &layout.variants {
            let types = fields
                .iter()
                .map(|field| Ok(self.equivalent(field.1)? + ","));
            variants.push(types.collect::<Result<Vec<_>, DeferredError>>()?);
        }
        self.items += &match ty.head() {
            Head::Adt(adt) => self.definition(adt, &name, variants)?,
            Head::Tuple => format!("type {name} = ({});", variants[0].concat()),
            _ => format!("struct {name}({});", variants[0].concat()),
        };
        if !matches!(ty.head(), Head::Adt(adt) if program.def(adt).is_enum() || program.is_union(adt))
        {
            let fact = |(index, &(offset, _))| format!("(offset_of!({name}, {index}) == {offset})");
            self.facts
                .extend(layout.variants[0].iter().enumerate().map(fact));
        }
        Ok(number)
    }

    /// Returns the definition of an item that is laid out like `adt`. `variants` has the type of
    /// each field, followed by a comma.
    fn definition(
        &self,
        adt: DefId,
        name: &str,
        mut variants: Vec<Vec<String>>,
    ) -> Result<String, DeferredError> {
        let (program, def) = (self.program, self.program.def(adt));
        let hints = def.attrs.all("repr");
        let mut text = unmarked(&String::from_iter(
            hints.map(|hints| format!("#[repr({hints})]")),
        ));
        if def.is_enum() {
            text += &format!("enum {name} {{");
            for (index, fields) in variants.iter().enumerate() {
                text += &format!("V{index}");
                if !fields.is_empty() {
                    text += &format!("({})", fields.concat());
                }
                if program.variant(adt, index).1.discriminant.is_some() {
                    text += &format!(" = {}i128 as _", program.discriminant(adt, index)?);
                }
                text += ",";
            }
            text += "}";
        } else if program.is_union(adt) {
            let field = |(index, ty)| format!("f{index}: ManuallyDrop<{ty}>,");
            let fields = String::from_iter(variants[0].iter().enumerate().map(field));
            text += &format!("union {name} {{ {fields} }}");
        } else if let Some(last) = variants[0].pop_if(|_| program.may_be_unsized(adt)) {
            let fields = variants[0].concat();
            text += &format!("struct {name}<Last: ?::std::marker::Sized = {last}>({fields} Last);");
        } else {
            text += &format!("struct {name}({});", variants[0].concat());
        }
        Ok(text)
    }
}
