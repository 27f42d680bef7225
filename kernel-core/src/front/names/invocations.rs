//! Queues the macro invocations among a module's items, and expands them when their output can
//! matter.
//!
//! Resolving a macro's path may load a crate, and expanding it may start a process. So, unlike in
//! `rustc_expand::expand`, an invocation waits until one of these happens:
//!
//! - A name is looked up in the module, and none of its items or named imports has that name.
//! - The traits in scope there are needed.
//! - The impls of its crate are needed.
//! - A kernel is looked for that the invocation may contain.
//! - A later macro runs whose library may remember earlier invocations.
//!
//! ```text
//! mod config {
//!     pub const N: u32 = 1;
//!     tables::generate!();    // runs for a lookup of `config::M`, but not for `config::N`
//! }
//! ```
//!
//! A module's invocations are then expanded to a fixed point, as in rustc's
//! `fully_expand_fragment`. One whose path is undetermined is retried after the others, because
//! they may define its macro. When a whole pass makes no progress, the rest are forced.

use super::collect::ItemContext;
use super::lazy_items::LazyItem;
use super::*;
use crate::front::syntax::hygiene::DefinitionSite;
use crate::front::syntax::items::Item;

/// An invocation that may expand to items.
pub(super) enum InvocationKind {
    Bang(MacroCall),
    /// An item with an attribute that may be a macro. The item is not defined until that is
    /// resolved.
    Attr(Item, DefinitionSite),
    /// The derives of a type that is already defined.
    Derive(Item),
    /// A lazy item that has attributes or derives which may be macros.
    Lazy(Rc<LazyItem>),
}

struct Invocation {
    kind: InvocationKind,
    context: ItemContext,
    /// The `macro_rules!` scope that follows it, which is completed when it is expanded.
    after: Option<MacroRulesScope>,
    /// Its position, until [`DefMap::expand_before`] has tried it. A lazy item has the default
    /// position, so that it is loaded first.
    untried: Option<Pos>,
}

/// The queued invocations of one module, in source order.
#[derive(Default)]
pub(super) struct Invocations {
    list: RefCell<Vec<Invocation>>,
    /// Whether all of them were undetermined while another expansion was running. They are not
    /// tried again until that ends or a new one is queued.
    are_stuck: Cell<bool>,
}

/// What to do about a macro path that is undetermined: wait for other expansions, or take its
/// current resolution as final.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attempt {
    MayRetry,
    Force,
}

impl DefCollector<'_> {
    pub(super) fn queue_invocation(&mut self, kind: InvocationKind) {
        let (context, module) = (self.context.clone(), self.context.scope.module);
        let tokens = match &kind {
            InvocationKind::Bang(call) => Some(call.input.clone()),
            InvocationKind::Attr(item, _) => Some(item.tokens()),
            InvocationKind::Derive(_) | InvocationKind::Lazy(_) => None,
        };
        let after = tokens.map(|tokens| {
            self.map.note_functions(module, tokens);
            self.context.scope.macros = self.context.scope.macros.with_invocation(module);
            self.context.scope.macros.clone()
        });
        let untried = Some(match &kind {
            InvocationKind::Bang(call) => self.map.files.pos(self.map.call_span(call)),
            InvocationKind::Attr(item, _) | InvocationKind::Derive(item) => {
                self.map.files.pos(item.span)
            }
            InvocationKind::Lazy(_) => Pos::default(),
        });
        let Invocations { list, are_stuck } = &self.module().invocations;
        if list.borrow().is_empty() {
            self.map.defer(self.krate(), ImplSource::Body(module));
            let modules = &self.map.krate(self.krate()).macro_modules;
            modules.borrow_mut().push(module);
        }
        are_stuck.set(false);
        list.borrow_mut().push(Invocation {
            kind,
            context,
            after,
            untried,
        });
    }

    /// Expands an invocation. Returns `None` if it must wait for another.
    fn attempt(&mut self, kind: &InvocationKind, attempt: Attempt) -> Option<()> {
        match kind {
            InvocationKind::Bang(call) => self.resume_call(call, attempt),
            InvocationKind::Attr(item, site) => self.attributes(item, *site, attempt),
            InvocationKind::Derive(item) => self.derives(item, attempt),
            InvocationKind::Lazy(item) => {
                self.map.load_if_under_macro(item);
                Some(())
            }
        }
    }
}

impl DefMap {
    /// Expands the queued invocations of `module` until none is left, and returns whether it tried
    /// any.
    pub fn expand_invocations(&self, module: DefId) -> bool {
        let Invocations { list, are_stuck } = &self.module(module).invocations;
        // An expansion that is running may still define a macro that these need, so they are not
        // forced.
        let is_nested = self.is_collecting();
        if list.borrow().is_empty() || is_nested && are_stuck.get() {
            return false;
        }
        let mut attempt = Attempt::MayRetry;
        while !list.borrow().is_empty() {
            let mut waiting = list.take();
            let count = waiting.len();
            waiting.retain(|invocation| !self.try_invocation(invocation, attempt));
            let has_progress = waiting.len() < count;
            list.borrow_mut().splice(..0, waiting);
            attempt = match has_progress {
                true => Attempt::MayRetry,
                false if is_nested => {
                    are_stuck.set(true);
                    self.defer(self.def(module).krate, ImplSource::Body(module));
                    break;
                }
                false => Attempt::Force,
            };
        }
        true
    }

    /// Returns whether the invocation was expanded.
    fn try_invocation(&self, invocation: &Invocation, attempt: Attempt) -> bool {
        let mut collector = DefCollector::resume(self, invocation.context.clone());
        let is_done = collector.attempt(&invocation.kind, attempt).is_some();
        if let Some(after) = invocation.after.as_ref().filter(|_| is_done) {
            after.fill(&collector.context.scope.macros);
        }
        is_done
    }

    /// A key that sorts positions in the order that they would have if all the crate's modules were
    /// written inline.
    fn source_order(&self, module: DefId, pos: Pos) -> Vec<(u32, u32)> {
        let is_written =
            |&module: &DefId| !self.module(module).is_block && self.def(module).parent.is_some();
        let outer = (self.ancestors(module).filter(is_written)).map(|module| self.def(module).pos);
        let places = [pos].into_iter().chain(outer);
        let mut key = Vec::from_iter(places.map(|pos| (pos.line(), pos.column())));
        key.reverse();
        key
    }

    /// Expands, in source order as rustc does, the crate's queued invocations that come before
    /// `pos` in `module`.
    pub(super) fn expand_before(&self, module: DefId, pos: Pos) {
        if self.collection.is_catching_up.replace(true) {
            return;
        }
        let (krate, end) = (self.def(module).krate, self.source_order(module, pos));
        let first_of = |&module: &DefId| {
            let list = self.module(module).invocations.list.borrow();
            let untried = (list.iter().enumerate()).filter_map(|(at, it)| Some((it.untried?, at)));
            let (pos, at) = untried.min_by_key(|(pos, _)| (pos.line(), pos.column()))?;
            Some((self.source_order(module, pos), module, at))
        };
        loop {
            self.load_modules(krate);
            let first = (self.krate(krate).macro_modules.borrow().iter())
                .filter_map(first_of)
                .min();
            let Some((_, module, at)) = first.filter(|first| first.0 < end) else {
                break;
            };
            let list = &self.module(module).invocations.list;
            let mut invocation = list.borrow_mut().remove(at);
            if !self.try_invocation(&invocation, Attempt::MayRetry) {
                invocation.untried = None;
                list.borrow_mut().insert(0, invocation);
                self.defer(krate, ImplSource::Body(module));
            }
        }
        self.collection.is_catching_up.set(false);
    }

    /// Expands the queued invocations of every module of `krate`.
    pub(super) fn expand_crate(&self, krate: CrateId) {
        for next in 0.. {
            self.load_modules(krate);
            let module = self.krate(krate).macro_modules.borrow().get(next).copied();
            let Some(module) = module else { return };
            self.expand_invocations(module);
        }
    }
}
