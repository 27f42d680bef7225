//! Macros among a module's items, each of which waits until a question can depend on its output.
//!
//! To resolve a macro's path may load a crate, and to expand it may run a process. So that is put off until
//!
//! - a name is sought in the module, and none of its items or named imports has that name;
//! - the traits in scope there are sought;
//! - the impls of its crate are needed;
//! - a kernel is sought that the macro may make; or
//! - a later macro runs, whose library may remember earlier uses.
//!
//! The first segment of an import or of a macro's path needs less. rustc refuses such a name if an
//! expansion would shadow another meaning, so macros are expanded only if it has none without them.

use proc_macro2::TokenStream;

use super::collect::Context;
use super::unread::Unread;
use super::*;
use crate::front::syntax::hygiene::DefinitionSite;
use crate::front::syntax::items::Item;
use crate::front::syntax::tokens::{any_ident, as_name};

/// Something that may expand to items.
pub(super) enum Work {
    Call(Call),
    /// An item with an attribute that may be a macro. It is not defined until that is known.
    Attributes(Item, DefinitionSite),
    /// A type that is defined already.
    Derives(Item),
    /// Either of those two, while it is still text.
    Unread(Rc<Unread>),
}

struct Pending {
    work: Work,
    context: Context,
    /// The textual scope that follows it.
    after: Option<MacroScope>,
    /// Where it is, until [`DefMap::expand_before`] has tried it. Text is read first, wherever it is.
    untried: Option<Pos>,
}

/// Those of one module, in the order of the text.
#[derive(Default)]
pub(super) struct PendingMacros {
    list: RefCell<Vec<Pending>>,
    /// Whether they have all been tried in vain while another expansion was under way.
    are_stuck: Cell<bool>,
}

/// Whether a path that names no macro yet may still come to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attempt {
    Early,
    Last,
}

impl Collector<'_> {
    pub(super) fn postpone(&mut self, work: Work) {
        let (context, module) = (self.context.clone(), self.context.scope.module);
        let tokens = match &work {
            Work::Call(call) => Some(call.input.clone()),
            Work::Attributes(item, _) => Some(item.tokens()),
            Work::Derives(_) | Work::Unread(_) => None,
        };
        let after = tokens.map(|tokens| {
            self.map.note_functions(module, tokens);
            self.context.scope.macros = self.context.scope.macros.with_call(module);
            self.context.scope.macros.clone()
        });
        let untried = Some(match &work {
            Work::Call(call) => self.map.files.pos(self.map.call_span(call)),
            Work::Attributes(item, _) | Work::Derives(item) => self.map.files.pos(item.span),
            Work::Unread(_) => Pos::default(),
        });
        let pending = &self.module().pending;
        if pending.list.borrow().is_empty() {
            self.map.defer(self.krate(), ImplSource::Body(module));
            let modules = &self.map.krate(self.krate()).macro_modules;
            modules.borrow_mut().push(module);
        }
        pending.are_stuck.set(false);
        pending.list.borrow_mut().push(Pending {
            work,
            context,
            after,
            untried,
        });
    }

    /// Does the work, unless that must wait for another macro.
    fn attempt(&mut self, work: &Work, attempt: Attempt) -> Option<()> {
        match work {
            Work::Call(call) => self.resume_call(call, attempt),
            Work::Attributes(item, site) => self.attributes(item, *site, attempt),
            Work::Derives(item) => self.derives(item, attempt),
            Work::Unread(item) => {
                self.map.read_if_under_macro(item);
                Some(())
            }
        }
    }
}

impl DefMap {
    /// Expands the macros among the items of `module`, and says whether it had any.
    pub fn expand_invocations(&self, module: DefId) -> bool {
        let PendingMacros { list, are_stuck } = &self.module(module).pending;
        // An expansion that is under way may yet define what one of these lacks.
        let is_nested = self.collecting.get() > 0;
        if list.borrow().is_empty() || is_nested && are_stuck.get() {
            return false;
        }
        let mut attempt = Attempt::Early;
        while !list.borrow().is_empty() {
            let mut waiting = list.take();
            let count = waiting.len();
            waiting.retain(|pending| !self.try_pending(pending, attempt));
            let has_progress = waiting.len() < count;
            list.borrow_mut().splice(..0, waiting);
            attempt = match has_progress {
                true => Attempt::Early,
                false if is_nested => {
                    are_stuck.set(true);
                    self.defer(self.def(module).krate, ImplSource::Body(module));
                    break;
                }
                false => Attempt::Last,
            };
        }
        true
    }

    /// Whether the work is done.
    fn try_pending(&self, pending: &Pending, attempt: Attempt) -> bool {
        let mut collector = Collector::resume(self, pending.context.clone());
        let is_done = collector.attempt(&pending.work, attempt).is_some();
        if let Some(after) = pending.after.as_ref().filter(|_| is_done) {
            after.fill(&collector.context.scope.macros);
        }
        is_done
    }

    /// A key that sorts places as they come in a crate whose modules are all written inline.
    fn source_order(&self, module: DefId, pos: Pos) -> Vec<(u32, u32)> {
        let is_written =
            |&module: &DefId| !self.module(module).is_block && self.def(module).parent.is_some();
        let outer = (self.ancestors(module).filter(is_written)).map(|module| self.def(module).pos);
        let places = [pos].into_iter().chain(outer);
        let mut key = Vec::from_iter(places.map(|pos| (pos.line(), pos.column())));
        key.reverse();
        key
    }

    /// Expands, in rustc's order, the macros among the crate's items that come before `pos` in `module`.
    pub(super) fn expand_before(&self, module: DefId, pos: Pos) {
        if self.is_catching_up.replace(true) {
            return;
        }
        let (krate, end) = (self.def(module).krate, self.source_order(module, pos));
        let first_of = |&module: &DefId| {
            let list = self.module(module).pending.list.borrow();
            let untried = (list.iter().enumerate()).filter_map(|(at, it)| Some((it.untried?, at)));
            let (pos, at) = untried.min_by_key(|(pos, _)| (pos.line(), pos.column()))?;
            Some((self.source_order(module, pos), module, at))
        };
        loop {
            self.read_modules(krate);
            let first = (self.krate(krate).macro_modules.borrow().iter())
                .filter_map(first_of)
                .min();
            let Some((_, module, at)) = first.filter(|first| first.0 < end) else {
                break;
            };
            let list = &self.module(module).pending.list;
            let mut pending = list.borrow_mut().remove(at);
            if !self.try_pending(&pending, Attempt::Early) {
                pending.untried = None;
                list.borrow_mut().insert(0, pending);
                self.defer(krate, ImplSource::Body(module));
            }
        }
        self.is_catching_up.set(false);
    }

    /// Expands the macros among the items of every module of `krate`.
    pub(super) fn expand_crate(&self, krate: CrateId) {
        for next in 0.. {
            self.read_modules(krate);
            let module = self.krate(krate).macro_modules.borrow().get(next).copied();
            let Some(module) = module else { return };
            self.expand_invocations(module);
        }
    }

    /// Notes that `holder`, which is code or a module with pending macros, may hold each function in `tokens`.
    pub(super) fn note_functions(&self, holder: DefId, tokens: TokenStream) {
        if self.def(holder).krate != CrateId::LOCAL {
            return;
        }
        any_ident(tokens, &mut |word, next| {
            if word == "fn"
                && let Some(name) = as_name(next)
            {
                let mut holders = self.function_holders.borrow_mut();
                holders.entry(name).or_default().push(holder);
            }
            false
        });
    }

    /// Queues for reading all that may hold a function called `name`, and says whether there was any.
    pub fn queue_holders_of(&self, name: Name) -> bool {
        let holders = self.function_holders.borrow_mut().remove(&name);
        (self.unread_bodies.borrow_mut()).extend(holders.iter().flatten());
        holders.is_some()
    }
}
