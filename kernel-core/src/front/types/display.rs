//! Prints types and function instances as Rust source, like `rustc_middle::ty::print`.

use super::*;
use crate::front::error::DeferredError;
use crate::front::names::DefKind;
use crate::front::program::Program;
use crate::ir::Sign;

/// Types nested deeper than this print as `..`.
const SHOWN_DEPTH: u32 = 4;

#[derive(Clone, Copy)]
enum Detail {
    /// Bare names, to this depth.
    Brief(u32),
    /// Whole paths, to any depth.
    Full,
}

impl Detail {
    fn deeper(self) -> Option<Detail> {
        match self {
            Detail::Brief(depth) => depth.checked_sub(1).map(Detail::Brief),
            Detail::Full => Some(self),
        }
    }
}

impl Program {
    /// The result of `core::any::type_name`.
    pub fn type_name(&self, ty: Ty) -> String {
        self.show_within(ty, Detail::Full)
    }

    /// A short form of `ty`, for messages.
    pub fn show(&self, ty: Ty) -> String {
        self.show_within(ty, Detail::Brief(SHOWN_DEPTH))
    }

    /// The error for a type that should be concrete and is not.
    pub fn not_concrete(&self, ty: Ty) -> DeferredError {
        DeferredError::invalid(format!("the type `{}` cannot be worked out", self.show(ty)))
    }

    /// The same, unless `ty` contains an error that explains it better.
    pub fn why_not_concrete(&self, ty: Ty) -> DeferredError {
        ty.error().unwrap_or_else(|| self.not_concrete(ty))
    }

    fn show_list(&self, types: &[Ty], detail: Detail) -> String {
        Vec::from_iter(types.iter().map(|&ty| self.show_within(ty, detail))).join(", ")
    }

    fn show_applied(&self, name: impl std::fmt::Display, args: &[Ty], detail: Detail) -> String {
        if args.is_empty() {
            name.to_string()
        } else {
            format!("{name}<{}>", self.show_list(args, detail))
        }
    }

    /// `(A, B) -> R`, for the tuple `params`.
    fn show_signature(&self, params: Ty, result: Ty, detail: Detail) -> String {
        let params = self.show_list(params.args(), detail);
        match result == Ty::unit() {
            true => format!("({params})"),
            false => format!("({params}) -> {}", self.show_within(result, detail)),
        }
    }

    fn show_within(&self, ty: Ty, detail: Detail) -> String {
        let Some(inner) = detail.deeper() else {
            return "..".to_owned();
        };
        let path = |def: DefId| match (self.def(def), detail) {
            (item, Detail::Brief(_)) => item.name.to_string(),
            (item, Detail::Full) => {
                format!("{}::{}", self.module_path(item.scope.module), item.name)
            }
        };
        let arg = |index: usize| self.show_within(ty.args()[index], inner);
        match ty.head() {
            Head::Bool => "bool".to_owned(),
            Head::Char => "char".to_owned(),
            Head::Str => "str".to_owned(),
            Head::Never => "!".to_owned(),
            Head::Int(int) => {
                let sign = if int.sign == Sign::Signed { 'i' } else { 'u' };
                match int.is_size {
                    true => format!("{sign}size"),
                    false => format!("{sign}{}", int.repr.bits()),
                }
            }
            Head::Float(repr) => format!("f{}", repr.bits()),
            Head::Tuple if ty.args().len() == 1 => format!("({},)", arg(0)),
            Head::Tuple => format!("({})", self.show_list(ty.args(), inner)),
            Head::Array => format!("[{}; {}]", arg(0), arg(1)),
            Head::Slice => format!("[{}]", arg(0)),
            Head::Ref(Mutability::Shared) => format!("&{}", arg(0)),
            Head::Ref(Mutability::Mut) => format!("&mut {}", arg(0)),
            Head::Ptr(Mutability::Shared) => format!("*const {}", arg(0)),
            Head::Ptr(Mutability::Mut) => format!("*mut {}", arg(0)),
            Head::Adt(def) => self.show_applied(path(def), ty.args(), inner),
            Head::FnItem(def) if let Detail::Full = detail => path(def),
            Head::FnItem(def) => format!("fn {}", self.def(def).name),
            Head::Closure(..) => "{closure}".to_owned(),
            Head::FnPtr => {
                let signature = self.show_signature(ty.args()[0], ty.args()[1], inner);
                format!("{}fn{signature}", arg(2))
            }
            Head::FnHeader(FnHeader { is_unsafe, abi }) => {
                let safety = if is_unsafe { "unsafe " } else { "" };
                match abi.as_str() {
                    "Rust" => safety.to_owned(),
                    abi => format!("{safety}extern {abi:?} "),
                }
            }
            Head::Dyn => {
                let is_trait = |part: &Ty| matches!(part.head(), Head::Existential(def) if self.def(def).is_trait());
                let (traits, types): (Vec<Ty>, Vec<Ty>) =
                    ty.args().iter().copied().partition(is_trait);
                let show = |&part: &Ty| self.show_within(part, detail);
                let mut shown = Vec::from_iter(traits.iter().map(show));
                if let Some((head @ Head::Existential(def), args)) =
                    traits.first().map(|ty| ty.parts())
                {
                    shown[0] = match (args, &types[..]) {
                        ([params], [output]) if self.is_fn_trait(def) => {
                            path(def) + &self.show_signature(*params, output.args()[0], inner)
                        }
                        // The associated types are written among the principal's arguments.
                        _ => show(&Ty::new(head, &[args, &types].concat())),
                    };
                }
                format!("dyn {}", shown.join(" + "))
            }
            Head::Existential(def) if self.def(def).is_trait() => {
                self.show_applied(path(def), ty.args(), inner)
            }
            Head::Existential(def) => format!("{} = {}", self.def(def).name, arg(0)),
            Head::Projection(def) => format!("{}::{}", arg(0), self.def(def).name),
            Head::Opaque(_) => "impl ..".to_owned(),
            Head::Const(bits) => bits.to_string(),
            Head::Var(_, VarKind::Int) => "{integer}".to_owned(),
            Head::Var(_, VarKind::Float) => "{float}".to_owned(),
            Head::Param(_) | Head::Unevaluated(_) | Head::Var(..) | Head::Error(_) => {
                "_".to_owned()
            }
        }
    }

    /// A function or constant with its generic arguments, such as `Vec3::scale<f32>`.
    pub fn show_instance(&self, def: DefId, args: Args) -> String {
        let item = self.def(def);
        let own = args
            .get(self.generics(def).parent_count..)
            .unwrap_or_default();
        let detail = Detail::Brief(SHOWN_DEPTH - 1);
        let name = self.show_applied(item.name, own, detail);
        let owner = item.parent.and_then(|parent| match self.def(parent).kind {
            DefKind::Impl(_) => Some(self.type_of(parent).subst(args)),
            DefKind::Trait(..) => args.first().copied(),
            _ => None,
        });
        match owner {
            Some(owner) => format!("{}::{name}", self.show_within(owner, detail)),
            None => name,
        }
    }
}
