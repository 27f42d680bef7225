//! Patterns.

use syn::parse::Parser;
use syn::punctuated::Punctuated;

use super::expr::member_name;
use super::*;
use crate::front::intern::Name;
use crate::front::names::{Call, MacroTarget, Namespace, Res, VariantShape};
use crate::front::syntax::hygiene::{Mark, split};

/// The variables of one pattern. Its alternatives share them.
type Bound = Vec<((Name, Mark), LocalId)>;

fn is_rest(pat: &syn::Pat) -> bool {
    match pat {
        syn::Pat::Ident(binding) => binding
            .subpat
            .as_ref()
            .is_some_and(|(_, inner)| is_rest(inner)),
        pat => matches!(pat, syn::Pat::Rest(_)),
    }
}

impl Lowerer<'_> {
    /// Lowers a pattern and brings its variables into scope.
    pub(super) fn pat(&mut self, pat: &syn::Pat) -> PatId {
        let mut bound = Bound::new();
        let pat = self.inner_pat(pat, &mut bound);
        bound
            .into_iter()
            .for_each(|(name, local)| self.locals.push_variable(name, local));
        pat
    }

    pub(super) fn annotated_pat(&mut self, pat: &syn::Pat) -> (PatId, Annotation) {
        match pat {
            syn::Pat::Type(typed) => (self.pat(&typed.pat), Some(self.written(&*typed.ty))),
            pat => (self.pat(pat), None),
        }
    }

    pub(super) fn param(&mut self, param: &syn::FnArg) -> PatId {
        match param {
            syn::FnArg::Typed(typed) => self.pat(&typed.pat),
            syn::FnArg::Receiver(receiver) => {
                let (pat, local) = self.temporary(self.pos(receiver.self_token.span));
                self.locals
                    .push_variable((Name::new("self"), Mark::default()), local);
                pat
            }
        }
    }

    fn pat_list<P>(&mut self, pats: &Punctuated<syn::Pat, P>, bound: &mut Bound) -> PatList {
        let items = pats
            .iter()
            .filter(|pat| !is_rest(pat))
            .map(|pat| self.inner_pat(pat, bound));
        PatList {
            items: items.collect(),
            rest: pats.iter().position(is_rest),
        }
    }

    fn inner_pat(&mut self, pat: &syn::Pat, bound: &mut Bound) -> PatId {
        use syn::Pat as S;
        let (span, kind) = match pat {
            S::Paren(p) if matches!(*p.pat, S::Rest(_)) => {
                (p.paren_token.span.open(), PatKind::Wild)
            }
            S::Paren(p) => return self.inner_pat(&p.pat, bound),
            S::Macro(p) => return self.pat_macro(&p.mac, bound),
            S::Wild(p) => (p.underscore_token.span, PatKind::Wild),
            S::Rest(p) => (p.dot2_token.spans[0], PatKind::Wild),
            S::Ident(p) => (p.ident.span(), self.ident_pat(p, bound)),
            S::Lit(p) => (
                p.lit.span(),
                PatKind::Literal(self.expr(&syn::Expr::Lit(p.clone()))),
            ),
            S::Range(p) => {
                let [start, end] =
                    [&p.start, &p.end].map(|bound| bound.as_ref().map(|e| self.expr(e)));
                let is_inclusive = matches!(p.limits, syn::RangeLimits::Closed(_));
                (
                    syn::spanned::Spanned::span(&p.limits),
                    PatKind::Range {
                        start,
                        end,
                        is_inclusive,
                    },
                )
            }
            S::Path(p) => (
                p.path.segments[0].ident.span(),
                PatKind::Path(self.path(&p.qself, &p.path)),
            ),
            S::Tuple(p) => (
                p.paren_token.span.open(),
                PatKind::Tuple(self.pat_list(&p.elems, bound)),
            ),
            S::TupleStruct(p) => {
                let kind = PatKind::TupleStruct(
                    self.path(&p.qself, &p.path),
                    self.pat_list(&p.elems, bound),
                );
                (p.path.segments[0].ident.span(), kind)
            }
            S::Struct(p) => {
                let cfg = self.cfg;
                let fields = p.fields.iter().filter(|field| cfg.keeps(&field.attrs));
                let fields = fields
                    .map(|f| (member_name(&f.member), self.inner_pat(&f.pat, bound)))
                    .collect();
                (
                    p.path.segments[0].ident.span(),
                    PatKind::Struct(self.path(&p.qself, &p.path), fields),
                )
            }
            S::Reference(p) => (
                p.and_token.span,
                PatKind::Ref(Mutability::of(p.mutability), self.inner_pat(&p.pat, bound)),
            ),
            S::Slice(p) => {
                let mut before: Vec<_> = p
                    .elems
                    .iter()
                    .map(|pat| self.inner_pat(pat, bound))
                    .collect();
                let rest = p.elems.iter().position(is_rest);
                let after = before.split_off(rest.map_or(before.len(), |at| at + 1));
                let middle = rest.and_then(|_| before.pop());
                (
                    p.bracket_token.span.open(),
                    PatKind::Slice {
                        before,
                        middle,
                        after,
                    },
                )
            }
            S::Or(p) => {
                let cases: Vec<_> = p
                    .cases
                    .iter()
                    .map(|case| self.inner_pat(case, bound))
                    .collect();
                let pos = self.tree.pats[cases[0]].pos;
                return self.add_pat(PatKind::Or(cases), pos);
            }
            _ => {
                let error = DeferredError::invalid(
                    "the kernel compiler does not know this kind of pattern",
                );
                (syn::spanned::Spanned::span(pat), PatKind::Error(error))
            }
        };
        self.add_pat(kind, self.pos(span))
    }

    /// A lone name is a constant or unit variant if one is in scope, and otherwise a new variable.
    fn ident_pat(&mut self, pat: &syn::PatIdent, bound: &mut Bound) -> PatKind {
        let key @ (name, _) = split(&pat.ident);
        if pat.by_ref.is_none() && pat.mutability.is_none() && pat.subpat.is_none() {
            // An unseen item can only be told from a variable by the way that it is spelt.
            let is_capitalised = name.as_str().starts_with(char::is_uppercase);
            let hidden = || {
                self.map
                    .unavailable_source(self.scope.module, name)
                    .filter(|_| is_capitalised)
            };
            match self
                .map
                .resolve_name(self.scope.module, name, Namespace::Value)
                .or_else(hidden)
            {
                Some(Res::Def(def)) => match &self.map.def(def).kind {
                    DefKind::Const(_) => {
                        return PatKind::Path(self.path(&None, &pat.ident.clone().into()));
                    }
                    DefKind::Variant(variant) if variant.shape == VariantShape::Unit => {
                        return PatKind::Path(self.path(&None, &pat.ident.clone().into()));
                    }
                    _ => {}
                },
                Some(Res::Unavailable(why, name)) if is_capitalised => {
                    return PatKind::Error(why.error(name));
                }
                _ => {}
            }
        }
        let local = bound
            .iter()
            .find(|entry| entry.0 == key)
            .map(|entry| entry.1)
            .unwrap_or_else(|| {
                bound.push((key, self.tree.locals.alloc(Local)));
                bound[bound.len() - 1].1
            });
        PatKind::Binding {
            local,
            by_ref: pat.by_ref.map(|_| Mutability::of(pat.mutability)),
            is_mut: pat.by_ref.is_none() && pat.mutability.is_some(),
            inner: pat
                .subpat
                .as_ref()
                .map(|(_, inner)| self.inner_pat(inner, bound)),
        }
    }

    fn pat_macro(&mut self, written: &syn::Macro, bound: &mut Bound) -> PatId {
        let call = Call::from(written);
        let span = self.map.call_span(&call);
        if let MacroTarget::BuiltIn(_) = self.map.resolve_macro(&self.scope, &call.path) {
            let literal = self.macro_call(written);
            return self.add_pat(PatKind::Literal(literal), self.pos(span));
        }
        let expansion = self.map.expand_call(&call, &self.scope, &self.budget);
        let parse = |(tokens, budget)| {
            Ok((
                syn::Pat::parse_multi_with_leading_vert.parse2(tokens)?,
                budget,
            ))
        };
        match expansion.and_then(parse) {
            Ok((pat, budget)) => self.within(budget, |this| this.inner_pat(&pat, bound)),
            Err(error) => self.add_pat(PatKind::Error(error), self.pos(span)),
        }
    }
}
