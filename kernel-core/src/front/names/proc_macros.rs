//! Loads crates of procedural macros, and runs their macros.
//!
//! This mirrors `rustc_expand::proc_macro`. rustc calls a macro in its own process, whereas here
//! the call goes through a [`MacroCrate`] and may fail. A failure becomes a deferred error on
//! whatever depends on the output.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

use super::*;
use crate::front::syntax::derive;
use crate::front::syntax::print::source_text;
use crate::front::syntax::proc_macro::SpanTable;
use crate::front::syntax::std_macros::is_std_macro;
use crate::{Invocation, MacroCrate, MacroKind};

/// Whether std or the runtime provides a macro of this name, so that it needs no definition.
pub fn is_built_in_macro(name: Name) -> bool {
    let name = name.as_str();
    is_std_macro(name)
        || derive::is_known(name)
        || matches!(name, "device_library" | "include" | "kernel" | "overlay")
}

/// A macro's name as an error message shows it.
fn shown(name: Name, kind: MacroKind) -> String {
    match kind {
        MacroKind::Call => format!("`{name}!`"),
        MacroKind::Attribute => format!("`#[{name}]`"),
        MacroKind::Derive => format!("`#[derive({name})]`"),
    }
}

/// The error of a macro that cannot be expanded because of `cause`.
pub(super) fn cannot_expand(name: Name, kind: MacroKind, cause: DeferredError) -> DeferredError {
    let (shown, cause) = (shown(name, kind), cause.0);
    DeferredError::device(
        format!(
            "the kernel compiler cannot expand {shown}: {}",
            cause.message
        ),
        cause.help.as_deref().unwrap_or(WITHOUT_THE_MACRO),
    )
}

pub(super) const WITHOUT_THE_MACRO: &str = "write out the code that the kernel needs from it";

fn failure(why: String) -> DeferredError {
    DeferredError::device(why, WITHOUT_THE_MACRO)
}

/// One invocation of a procedural macro.
pub(super) struct ProcMacroCall<'a> {
    pub path: &'a syn::Path,
    /// The span that gives the output its position.
    pub span: Span,
    pub input: TokenStream,
    pub arguments: Option<TokenStream>,
}

/// A crate of procedural macros.
pub(super) struct ProcMacroCrate {
    library: Arc<dyn MacroCrate>,
    /// Set once the macros have been bound in the crate's root, or listing them has failed.
    listed: OnceCell<Result<(), DeferredError>>,
}

impl DefMap {
    /// Loads an empty crate, in whose root the macros of `library` are bound on first use.
    pub(super) fn load_macro_crate(&self, library: Arc<dyn MacroCrate>) -> CrateId {
        let (mut source, settings) = (MemorySource::new(""), library.settings());
        source.settings.name = settings.name.clone();
        source.settings.identity = settings.identity.clone();
        source.settings.edition = settings.edition;
        let krate = self.load_crate(Arc::new(source), None);
        let listed = OnceCell::new();
        (self.krate(krate).macros).get_or_init(|| ProcMacroCrate { library, listed });
        krate
    }

    /// Binds the macros of a procedural macro crate, if `module` is the root of one. If they cannot
    /// be listed, returns an error binding for `name`.
    pub(super) fn list_macros(&self, module: DefId, name: Name) -> Option<Binding> {
        let root = self.def(module);
        let ProcMacroCrate { library, listed } = self.krate(root.krate).macros.get()?;
        let list = || {
            for (name, kind) in library.macros().map_err(failure)? {
                let name = Name::new(&name);
                let kind = DefKind::ProcMacro(kind);
                let def = root.child(module, root.scope.clone(), root.pos, kind);
                let binding = public(Res::Def(self.add(Def { name, ..def })));
                self.module(module).bind(name, Namespace::Macro, binding);
            }
            Ok(())
        };
        let error = listed.get_or_init(list).err()?;
        Some(public(Res::Unavailable(Unavailable::Error(error), name)))
    }

    /// How the macro `def` is invoked.
    pub(super) fn macro_kind(&self, def: DefId) -> MacroKind {
        match self.def(def).kind {
            DefKind::ProcMacro(kind) => kind,
            _ => MacroKind::Call,
        }
    }

    fn library_of(&self, def: DefId) -> &dyn MacroCrate {
        let macros = self.krate(self.def(def).krate).macros.get();
        &*macros.expect("a procedural macro has its crate").library
    }

    /// Whether the derive `def` has a helper attribute called `name`.
    pub(super) fn has_helper(&self, def: DefId, name: Name) -> Result<bool, DeferredError> {
        let derive = self.def(def).name.as_str();
        (self.library_of(def).has_helper(derive, name.as_str())).map_err(failure)
    }

    /// Runs the procedural macro `def` at `scope`.
    pub(super) fn run_macro(
        &self,
        def: DefId,
        used: ProcMacroCall,
        scope: &Scope,
        budget: &Budget,
    ) -> Result<Expansion, DeferredError> {
        let (library, budget) = (self.library_of(def), budget.deeper()?);
        let (name, caller) = (self.def(def).name, self.def(scope.module).krate);
        if library.has_state() {
            self.expand_before(scope.module, self.files.pos(used.span));
        }
        let run = || {
            let source = &self.krate(caller).source;
            let unknown = || {
                let caller = &source.settings().name;
                failure(format!(
                    "what it saw when `{caller}` was built is not known"
                ))
            };
            let environment = (caller != CrateId::LOCAL)
                .then(|| source.macro_environment().ok_or_else(unknown))
                .transpose()?;
            let (path, edition) = (used.path.to_token_stream(), library.settings().edition);
            let mut spans = SpanTable::new(&self.files, &self.hygiene, path, used.span, edition);
            let invocation = Invocation {
                name: name.to_string(),
                texts: [Some(used.input.clone()), used.arguments.clone()]
                    .map(|tokens| source_text(tokens.unwrap_or_default())),
                input: spans.export(used.input),
                arguments: used.arguments.map(|tokens| spans.export(tokens)),
            };
            let output = library.expand(&invocation, environment.as_ref());
            spans.import(&output.map_err(failure)?, budget.tokens())
        };
        match run() {
            Ok(tokens) => Ok((tokens, budget)),
            Err(cause) => {
                // If the macro fails for rustc too, rustc's own error is the better one.
                let error = cannot_expand(name, self.macro_kind(def), cause).unless_rustc_fails();
                self.note_error(error);
                self.note_unexpanded(scope, used.span, error);
                Err(error)
            }
        }
    }
}
