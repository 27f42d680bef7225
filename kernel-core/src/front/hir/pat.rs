//! Lowers patterns. This mirrors `rustc_ast_lowering::pat`, and the resolution of bindings in
//! `rustc_resolve::late`.

use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;

use super::expr::member_name;
use super::*;
use crate::front::names::{MacroCall, MacroRes, Namespace, Res, VariantShape};
use crate::front::syntax::hygiene::{SyntaxContext, split};

/// The variables that one pattern binds. The alternatives of an or-pattern share them.
type Bindings = Vec<((Name, SyntaxContext), LocalId)>;

fn is_rest(pat: &syn::Pat) -> bool {
    match pat {
        syn::Pat::Ident(binding) if let Some((_, inner)) = &binding.subpat => is_rest(inner),
        pat => matches!(pat, syn::Pat::Rest(_)),
    }
}

/// The token that gives a pattern its position.
fn leading_span(pat: &syn::Pat) -> Span {
    use syn::Pat as S;
    match pat {
        S::Ident(p) => p.ident.span(),
        S::Lit(p) => p.lit.span(),
        S::Paren(p) => p.paren_token.span.open(),
        S::Path(p) => p.path.segments[0].ident.span(),
        S::Range(p) => p.limits.span(),
        S::Reference(p) => p.and_token.span,
        S::Rest(p) => p.dot2_token.spans[0],
        S::Slice(p) => p.bracket_token.span.open(),
        S::Struct(p) => p.path.segments[0].ident.span(),
        S::Tuple(p) => p.paren_token.span.open(),
        S::TupleStruct(p) => p.path.segments[0].ident.span(),
        S::Wild(p) => p.underscore_token.span,
        _ => pat.span(),
    }
}

impl LoweringContext<'_> {
    /// Lowers a pattern and brings its variables into scope.
    pub(super) fn pat(&mut self, pat: &syn::Pat) -> PatId {
        let mut bound = Bindings::new();
        let pat = self.inner_pat(pat, &mut bound);
        for (name, local) in bound {
            self.locals.push_variable(name, local);
        }
        pat
    }

    pub(super) fn annotated_pat(&mut self, pat: &syn::Pat) -> (PatId, Annotation) {
        match pat {
            syn::Pat::Type(typed) => (self.pat(&typed.pat), Some(self.ast((*typed.ty).clone()))),
            pat => (self.pat(pat), None),
        }
    }

    pub(super) fn param(&mut self, param: &syn::FnArg) -> PatId {
        match param {
            syn::FnArg::Typed(typed) => self.pat(&typed.pat),
            syn::FnArg::Receiver(receiver) => {
                let (pat, local) = self.temporary(self.pos(receiver.self_token.span));
                self.locals
                    .push_variable((Name::new("self"), SyntaxContext::default()), local);
                pat
            }
        }
    }

    fn pat_list<P>(&mut self, pats: &Punctuated<syn::Pat, P>, bound: &mut Bindings) -> PatList {
        let items = pats.iter().filter(|pat| !is_rest(pat));
        PatList {
            items: items.map(|pat| self.inner_pat(pat, bound)).collect(),
            rest: pats.iter().position(is_rest),
        }
    }

    fn inner_pat(&mut self, pat: &syn::Pat, bound: &mut Bindings) -> PatId {
        use syn::Pat as S;
        let kind = match pat {
            S::Paren(p) if !matches!(*p.pat, S::Rest(_)) => return self.inner_pat(&p.pat, bound),
            S::Macro(p) => return self.pat_macro(&p.mac, bound),
            S::Paren(_) | S::Rest(_) | S::Wild(_) => PatKind::Wild,
            S::Ident(p) => self.ident_pat(p, bound),
            S::Lit(p) => PatKind::Literal(self.expr(&syn::Expr::Lit(p.clone()))),
            S::Range(p) => PatKind::Range {
                start: p.start.as_ref().map(|start| self.expr(start)),
                end: p.end.as_ref().map(|end| self.expr(end)),
                is_inclusive: matches!(p.limits, syn::RangeLimits::Closed(_)),
            },
            S::Path(p) => PatKind::Path(self.path(&p.qself, &p.path)),
            S::Tuple(p) => PatKind::Tuple(self.pat_list(&p.elems, bound)),
            S::TupleStruct(p) => {
                PatKind::TupleStruct(self.path(&p.qself, &p.path), self.pat_list(&p.elems, bound))
            }
            S::Struct(p) => {
                let cfg = self.cfg;
                let fields = p.fields.iter().filter(|field| cfg.keeps(&field.attrs));
                let fields =
                    fields.map(|f| (member_name(&f.member), self.inner_pat(&f.pat, bound)));
                let fields = fields.collect();
                PatKind::Struct(self.path(&p.qself, &p.path), fields)
            }
            S::Reference(p) => {
                PatKind::Ref(Mutability::of(p.mutability), self.inner_pat(&p.pat, bound))
            }
            S::Slice(p) => {
                let mut all = Vec::from_iter(p.elems.iter().map(|pat| self.inner_pat(pat, bound)));
                let rest = p.elems.iter().position(is_rest);
                PatKind::Slice {
                    after: all.split_off(rest.map_or(all.len(), |at| at + 1)),
                    middle: rest.and_then(|_| all.pop()),
                    before: all,
                }
            }
            S::Or(p) => {
                let cases = Vec::from_iter(p.cases.iter().map(|case| self.inner_pat(case, bound)));
                let pos = self.tree.pats[cases[0]].pos;
                return self.add_pat(PatKind::Or(cases), pos);
            }
            _ => PatKind::Error(DeferredError::invalid(
                "the kernel compiler does not know this kind of pattern",
            )),
        };
        self.add_pat(kind, self.pos(leading_span(pat)))
    }

    /// A lone name is a constant or unit variant if one is in scope, and otherwise a new variable.
    fn ident_pat(&mut self, pat: &syn::PatIdent, bound: &mut Bindings) -> PatKind {
        let key @ (name, _) = split(&pat.ident);
        if pat.by_ref.is_none() && pat.mutability.is_none() && pat.subpat.is_none() {
            // If a definition is unavailable, only the naming convention tells a constant from a
            // new variable.
            let is_capitalised = name.as_str().starts_with(char::is_uppercase);
            let (map, module) = (self.map, self.scope.module);
            let unavailable = || (map.unavailable_source(module, name)).filter(|_| is_capitalised);
            let is_constant = |def| match &map.def(def).kind {
                DefKind::Variant(variant) => variant.shape == VariantShape::Unit,
                kind => matches!(kind, DefKind::Const(_)),
            };
            match (map.resolve_name(module, name, Namespace::Value)).or_else(unavailable) {
                Some(Res::Def(def)) if is_constant(def) => {
                    return PatKind::Path(self.path(&None, &pat.ident.clone().into()));
                }
                Some(Res::Unavailable(why, name)) if is_capitalised => {
                    return PatKind::Error(why.error(name));
                }
                _ => {}
            }
        }
        let known = bound.iter().find(|entry| entry.0 == key);
        let local = known.map(|entry| entry.1).unwrap_or_else(|| {
            bound.push((key, self.tree.locals.alloc(Local { name: Some(name) })));
            bound[bound.len() - 1].1
        });
        PatKind::Binding {
            local,
            by_ref: pat.by_ref.map(|_| Mutability::of(pat.mutability)),
            is_mut: pat.by_ref.is_none() && pat.mutability.is_some(),
            inner: (pat.subpat.as_ref()).map(|(_, inner)| self.inner_pat(inner, bound)),
        }
    }

    fn pat_macro(&mut self, written: &syn::Macro, bound: &mut Bindings) -> PatId {
        let call = MacroCall::from(written);
        let span = self.map.call_span(&call);
        if let MacroRes::BuiltIn(_) = self.map.resolve_macro(&self.scope, &call.path) {
            let literal = self.macro_call(written);
            return self.add_pat(PatKind::Literal(literal), self.pos(span));
        }
        let expansion = self.map.expand_call(&call, &self.scope, &self.budget);
        let parse = |(tokens, budget)| {
            let pat = syn::Pat::parse_multi_with_leading_vert.parse2(tokens)?;
            Ok((pat, budget))
        };
        match expansion.and_then(parse) {
            Ok((pat, budget)) => self.within(budget, |this| this.inner_pat(&pat, bound)),
            Err(error) => self.add_pat(PatKind::Error(error), self.pos(span)),
        }
    }
}
