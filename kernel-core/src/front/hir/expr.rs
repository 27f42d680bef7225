//! Expressions.

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;

use super::*;
use crate::front::intern::Name;
use crate::front::limits::EXPRESSION_DEPTH;
use crate::front::syntax::hygiene::{name_of, split_text};

/// The attributes before an expression, which the parser gives to its leftmost operand.
pub(super) fn attributes(expr: &syn::Expr) -> &[syn::Attribute] {
    macro_rules! own {
        ($($variant:ident)*) => {
            match expr {
                syn::Expr::Assign(e) if e.attrs.is_empty() => attributes(&e.left),
                syn::Expr::Binary(e) if e.attrs.is_empty() => attributes(&e.left),
                syn::Expr::Cast(e) if e.attrs.is_empty() => attributes(&e.expr),
                $(syn::Expr::$variant(e) => &e.attrs,)*
                _ => &[],
            }
        };
    }
    own!(Array Assign Binary Block Break Call Cast Closure Const Continue Field ForLoop Group If Index
        Lit Loop Macro Match MethodCall Paren Path Range RawAddr Reference Repeat Return Struct Try Tuple
        Unary Unsafe While)
}

pub(super) fn member_name(member: &syn::Member) -> Name {
    match member {
        syn::Member::Named(ident) => name_of(ident),
        syn::Member::Unnamed(index) => Name::new(&index.index.to_string()),
    }
}

/// The operator, and whether it assigns.
fn operator(op: &syn::BinOp) -> Option<(BinaryOp, bool)> {
    use syn::BinOp as S;
    Some(match op {
        S::Add(_) => (BinaryOp::Add, false),
        S::Sub(_) => (BinaryOp::Sub, false),
        S::Mul(_) => (BinaryOp::Mul, false),
        S::Div(_) => (BinaryOp::Div, false),
        S::Rem(_) => (BinaryOp::Rem, false),
        S::BitAnd(_) => (BinaryOp::BitAnd, false),
        S::BitOr(_) => (BinaryOp::BitOr, false),
        S::BitXor(_) => (BinaryOp::BitXor, false),
        S::Shl(_) => (BinaryOp::Shl, false),
        S::Shr(_) => (BinaryOp::Shr, false),
        S::Eq(_) => (BinaryOp::Eq, false),
        S::Ne(_) => (BinaryOp::Ne, false),
        S::Lt(_) => (BinaryOp::Lt, false),
        S::Le(_) => (BinaryOp::Le, false),
        S::Gt(_) => (BinaryOp::Gt, false),
        S::Ge(_) => (BinaryOp::Ge, false),
        S::AddAssign(_) => (BinaryOp::Add, true),
        S::SubAssign(_) => (BinaryOp::Sub, true),
        S::MulAssign(_) => (BinaryOp::Mul, true),
        S::DivAssign(_) => (BinaryOp::Div, true),
        S::RemAssign(_) => (BinaryOp::Rem, true),
        S::BitAndAssign(_) => (BinaryOp::BitAnd, true),
        S::BitOrAssign(_) => (BinaryOp::BitOr, true),
        S::BitXorAssign(_) => (BinaryOp::BitXor, true),
        S::ShlAssign(_) => (BinaryOp::Shl, true),
        S::ShrAssign(_) => (BinaryOp::Shr, true),
        _ => return None,
    })
}

fn literal(literal: &syn::Lit) -> Result<ExprKind, DeferredError> {
    let suffix = Some(split_text(literal.suffix()).0)
        .filter(|suffix| !suffix.is_empty())
        .map(Name::new);
    let value = match literal {
        syn::Lit::Bool(value) => Literal::Bool(value.value),
        syn::Lit::Char(value) => Literal::Char(value.value()),
        syn::Lit::Str(value) => Literal::Str(value.value().into()),
        syn::Lit::ByteStr(value) => Literal::Bytes(value.value().into()),
        syn::Lit::Byte(value) => {
            return Ok(ExprKind::Literal(
                Literal::Int(value.value().into()),
                Some(Name::new("u8")),
            ));
        }
        syn::Lit::Float(value) => Literal::Float(Name::new(value.base10_digits())),
        syn::Lit::Int(value) if literal.suffix().starts_with('f') => {
            Literal::Float(Name::new(value.base10_digits()))
        }
        syn::Lit::Int(value) => Literal::Int(match value.base10_digits().starts_with('-') {
            true => value.base10_parse::<i128>()? as u128,
            false => value.base10_parse()?,
        }),
        _ => {
            return Err(DeferredError::host_only(
                "this kind of literal has no device version here",
            ));
        }
    };
    Ok(ExprKind::Literal(value, suffix))
}

impl Lowerer<'_> {
    pub(super) fn expr(&mut self, expr: &syn::Expr) -> ExprId {
        if self.depth >= EXPRESSION_DEPTH {
            let message = format!("expressions nest more than {EXPRESSION_DEPTH} deep");
            return self.error(DeferredError::limit(message), self.map.def(self.owner).pos);
        }
        self.depth += 1;
        let id = self.nested_expr(expr);
        self.depth -= 1;
        id
    }

    fn exprs<P>(&mut self, exprs: &Punctuated<syn::Expr, P>) -> Vec<ExprId> {
        let cfg = self.cfg;
        exprs
            .iter()
            .filter(|expr| cfg.keeps(attributes(expr)))
            .map(|expr| self.expr(expr))
            .collect()
    }

    /// Adds an expression that starts where `first` does, unless a macro wrote its token `own`.
    fn led_by(&mut self, first: ExprId, own: proc_macro2::Span, kind: ExprKind) -> ExprId {
        match self.map.files.is_from_expansion(own) {
            true => self.add(kind, self.pos(own)),
            false => self.add(kind, self.tree.exprs[first].pos),
        }
    }

    fn nested_expr(&mut self, expr: &syn::Expr) -> ExprId {
        use syn::Expr as S;
        let (span, kind) = match expr {
            S::Group(e) => return self.expr(&e.expr),
            S::Paren(e) => {
                let inner = self.expr(&e.expr);
                let open = e.paren_token.span.open();
                if !self.map.files.is_from_expansion(open) {
                    self.tree.exprs[inner].pos = self.pos(open);
                }
                return inner;
            }
            S::Block(e) => return self.block(&e.block, e.label.as_ref()),
            S::Unsafe(e) => return self.block(&e.block, None),
            S::Macro(e) => return self.macro_call(&e.mac),
            S::Path(e) => return self.path_expr(&e.qself, &e.path),
            S::Assign(e) => return self.assignment(e),
            S::While(e) => return self.while_loop(e),
            S::ForLoop(e) => return self.for_loop(e),
            S::Try(e) => return self.question_mark(e),
            S::Range(e) => return self.range(e),
            S::Struct(e) => return self.struct_literal(e),
            S::Binary(_)
            | S::Call(_)
            | S::MethodCall(_)
            | S::Field(_)
            | S::Index(_)
            | S::Cast(_) => {
                return self.postfix_or_infix(expr);
            }
            S::Lit(syn::ExprLit {
                lit: syn::Lit::CStr(text),
                ..
            }) => {
                let (bytes, pos) = (text.value().into_bytes_with_nul(), self.pos(text.span()));
                let bytes = self.add(ExprKind::Literal(Literal::Bytes(bytes.into()), None), pos);
                return self.call_core(
                    "ffi::CStr::from_bytes_with_nul_unchecked",
                    vec![bytes],
                    pos,
                );
            }
            S::Lit(e) => (
                e.lit.span(),
                literal(&e.lit).unwrap_or_else(|f| ExprKind::Error(f, Vec::new())),
            ),
            S::Tuple(e) => (
                e.paren_token.span.open(),
                ExprKind::Tuple(self.exprs(&e.elems)),
            ),
            S::Array(e) => (
                e.bracket_token.span.open(),
                ExprKind::Array(self.exprs(&e.elems)),
            ),
            S::Repeat(e) => (
                e.bracket_token.span.open(),
                ExprKind::Repeat(self.expr(&e.expr), self.written(&e.len)),
            ),
            S::Reference(e) => {
                let mutability = Mutability::of(e.mutability);
                (
                    e.and_token.span,
                    ExprKind::Borrow(Pointer::Reference, mutability, self.expr(&e.expr)),
                )
            }
            S::RawAddr(e) => {
                let mutability = match e.mutability {
                    syn::PointerMutability::Const(_) => Mutability::Shared,
                    syn::PointerMutability::Mut(_) => Mutability::Mut,
                };
                (
                    e.and_token.span,
                    ExprKind::Borrow(Pointer::Raw, mutability, self.expr(&e.expr)),
                )
            }
            S::Unary(e) => self.unary(e),
            S::Const(e) => (
                e.const_token.span,
                ExprKind::ConstBlock(self.block(&e.block, None)),
            ),
            S::If(e) => {
                let (condition, then) =
                    self.scoped(|t| (t.expr(&e.cond), t.block(&e.then_branch, None)));
                let otherwise = e.else_branch.as_ref().map(|(_, branch)| self.expr(branch));
                let edition = self.edition(e.if_token.span, e);
                (
                    e.if_token.span,
                    ExprKind::If(condition, then, otherwise, edition),
                )
            }
            S::Let(e) => {
                let value = self.expr(&e.expr);
                (e.let_token.span, ExprKind::Let(self.pat(&e.pat), value))
            }
            S::Match(e) => (e.match_token.span, self.match_expr(e)),
            S::Loop(e) => self.scoped(|this| {
                let label = this.locals.push_target(e.label.as_ref(), true);
                (
                    e.loop_token.span,
                    ExprKind::Loop(label, this.block(&e.body, None)),
                )
            }),
            S::Break(e) => {
                let value = e.expr.as_ref().map(|value| self.expr(value));
                (
                    e.break_token.span,
                    self.jump(e.label.as_ref(), |label| ExprKind::Break(label, value)),
                )
            }
            S::Continue(e) => (
                e.continue_token.span,
                self.jump(e.label.as_ref(), ExprKind::Continue),
            ),
            S::Return(e) => (
                e.return_token.span,
                ExprKind::Return(e.expr.as_ref().map(|v| self.expr(v))),
            ),
            S::Closure(e) if e.asyncness.is_none() => (e.or1_token.span, self.closure(e)),
            _ => {
                let error = match expr {
                    S::Async(_) | S::Await(_) | S::Closure(_) => {
                        DeferredError::host_only("`async` code cannot run on a device")
                    }
                    _ => DeferredError::invalid(
                        "the kernel compiler does not know this kind of expression",
                    ),
                };
                let tokens = expr.to_token_stream();
                let span = tokens
                    .clone()
                    .into_iter()
                    .next()
                    .map_or(proc_macro2::Span::call_site(), |t| t.span());
                (span, self.opaque(error, tokens))
            }
        };
        self.add(kind, self.pos(span))
    }

    fn postfix_or_infix(&mut self, expr: &syn::Expr) -> ExprId {
        use syn::Expr as S;
        if let S::Call(call) = expr
            && let Some(call) = self.without_legacy_const_args(call)
        {
            return self.postfix_or_infix(&S::Call(call));
        }
        let first = self.expr(match expr {
            S::Binary(e) => &e.left,
            S::Call(e) => &e.func,
            S::MethodCall(e) => &e.receiver,
            S::Field(e) => &e.base,
            S::Index(e) => &e.expr,
            S::Cast(e) => &e.expr,
            _ => return self.expr(expr),
        });
        let kind = match expr {
            S::Binary(e) => match (operator(&e.op), self.expr(&e.right)) {
                (Some((op, false)), right) => ExprKind::Binary(op, first, right),
                (Some((op, true)), right) => ExprKind::Assign(Some(op), first, right),
                (None, right) if matches!(e.op, syn::BinOp::And(_)) => {
                    ExprKind::Logical(LogicalOp::And, first, right)
                }
                (None, right) => ExprKind::Logical(LogicalOp::Or, first, right),
            },
            S::Call(e) => ExprKind::Call(first, self.exprs(&e.args)),
            S::MethodCall(e) => {
                let arguments = e
                    .turbofish
                    .clone()
                    .map_or(syn::PathArguments::None, syn::PathArguments::AngleBracketed);
                let method = self.written(&syn::PathSegment {
                    ident: e.method.clone(),
                    arguments,
                });
                let args = [vec![first], self.exprs(&e.args)].concat();
                ExprKind::Method {
                    method,
                    name_pos: self.pos(e.method.span()),
                    args,
                }
            }
            S::Field(e) => ExprKind::Field {
                base: first,
                name: member_name(&e.member),
                scope: self.scope.clone(),
            },
            S::Index(e) => {
                let bracket = self.pos(e.bracket_token.span.open());
                ExprKind::Index {
                    base: first,
                    index: self.expr(&e.index),
                    bracket,
                }
            }
            S::Cast(e) => ExprKind::Cast(first, self.written(&e.ty)),
            _ => return first,
        };
        let own = match expr {
            S::Binary(e) => match (&*e.left, &*e.right) {
                (S::Group(fragment), _) | (_, S::Group(fragment)) => fragment.group_token.span,
                _ => e.op.span(),
            },
            S::Call(e) => e.paren_token.span.open(),
            S::Index(e) => e.bracket_token.span.open(),
            _ => return self.add(kind, self.tree.exprs[first].pos),
        };
        self.led_by(first, own, kind)
    }

    pub(super) fn path_expr(&mut self, qself: &Option<syn::QSelf>, path: &syn::Path) -> ExprId {
        let local = path
            .get_ident()
            .filter(|_| qself.is_none())
            .and_then(|ident| self.variable(ident));
        let kind = local.map_or_else(|| ExprKind::Path(self.path(qself, path)), ExprKind::Local);
        self.add(kind, self.path_pos(qself, path))
    }

    fn unary(&mut self, expr: &syn::ExprUnary) -> (proc_macro2::Span, ExprKind) {
        let operand = self.expr(&expr.expr);
        match &expr.op {
            syn::UnOp::Deref(star) => (star.span, ExprKind::Deref(operand)),
            syn::UnOp::Not(bang) => (bang.span, ExprKind::Unary(UnaryOp::Not, operand)),
            op => {
                let span = op.span();
                // `-128i8` is one constant, and does not overflow.
                match (&self.tree.exprs[operand].kind, is_bare_literal(&expr.expr)) {
                    (ExprKind::Literal(Literal::Int(value), suffix), true) => (
                        span,
                        ExprKind::Literal(Literal::Int(value.wrapping_neg()), *suffix),
                    ),
                    _ => (span, ExprKind::Unary(UnaryOp::Neg, operand)),
                }
            }
        }
    }

    fn jump(
        &self,
        label: Option<&syn::Lifetime>,
        jump: impl FnOnce(LabelId) -> ExprKind,
    ) -> ExprKind {
        let lost = || {
            ExprKind::Error(
                DeferredError::invalid("there is no such loop or label here"),
                Vec::new(),
            )
        };
        self.target(label).map_or_else(lost, jump)
    }

    fn match_expr(&mut self, expr: &syn::ExprMatch) -> ExprKind {
        let (value, cfg) = (self.expr(&expr.expr), self.cfg);
        let arms = expr
            .arms
            .iter()
            .filter(|arm| cfg.keeps(&arm.attrs))
            .map(|arm| {
                self.scoped(|this| Arm {
                    pat: this.pat(&arm.pat),
                    guard: arm.guard.as_ref().map(|(_, guard)| this.expr(guard)),
                    body: this.expr(&arm.body),
                })
            });
        ExprKind::Match(value, arms.collect())
    }

    fn struct_literal(&mut self, expr: &syn::ExprStruct) -> ExprId {
        let cfg = self.cfg;
        let fields = expr.fields.iter().filter(|field| cfg.keeps(&field.attrs));
        let fields = fields
            .map(|field| (member_name(&field.member), self.expr(&field.expr)))
            .collect();
        let base = expr.rest.as_ref().map(|base| self.expr(base));
        let kind = ExprKind::Struct {
            path: self.path(&expr.qself, &expr.path),
            fields,
            base,
        };
        self.add(kind, self.path_pos(&expr.qself, &expr.path))
    }

    /// The variables before `first_local` that the expressions from `first_expr` on mention.
    fn mentioned_since(&self, first_expr: usize, first_local: u32) -> Vec<LocalId> {
        let exprs = self.tree.exprs.values().skip(first_expr);
        let mentions = exprs.flat_map(|expr| match &expr.kind {
            ExprKind::Local(local) => std::slice::from_ref(local),
            ExprKind::Error(_, locals) => locals,
            _ => &[],
        });
        let is_outer = |local: &LocalId| local.into_raw().into_u32() < first_local;
        mentions.copied().filter(is_outer).collect()
    }

    fn closure(&mut self, expr: &syn::ExprClosure) -> ExprKind {
        let (first_local, first_expr) = (self.tree.locals.len() as u32, self.tree.exprs.len());
        let first = expr.capture.map_or(expr.or1_token.span, |word| word.span);
        let result = match &expr.output {
            syn::ReturnType::Default => None,
            syn::ReturnType::Type(_, ty) => Some(self.written(&**ty)),
        };
        let is_kept = |input: &&syn::Pat| match input {
            syn::Pat::Type(syn::PatType { attrs, .. })
            | syn::Pat::Ident(syn::PatIdent { attrs, .. })
            | syn::Pat::Wild(syn::PatWild { attrs, .. }) => self.cfg.keeps(attrs),
            _ => true,
        };
        let inputs: Vec<_> = expr.inputs.iter().filter(is_kept).collect();
        self.scoped(|this| {
            let params = inputs
                .into_iter()
                .map(|input| this.annotated_pat(input))
                .collect();
            let (is_move, body) = (expr.capture.is_some(), this.expr(&expr.body));
            let whole_variables = match this.edition(first, &expr.body) < Edition::E2021 {
                true => this.mentioned_since(first_expr, first_local),
                false => Vec::new(),
            };
            ExprKind::Closure(Closure {
                whole_variables,
                is_move,
                first_local,
                params,
                result,
                body,
            })
        })
    }
}

fn is_bare_literal(expr: &syn::Expr) -> bool {
    match expr {
        syn::Expr::Group(group) => is_bare_literal(&group.expr),
        syn::Expr::Paren(paren) => is_bare_literal(&paren.expr),
        expr => matches!(expr, syn::Expr::Lit(_)),
    }
}
