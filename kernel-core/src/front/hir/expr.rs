//! Lowers expressions. This mirrors `rustc_ast_lowering::expr`.

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;

use super::*;
use crate::front::limits::EXPRESSION_DEPTH;
use crate::front::syntax::hygiene::{name_of, split_text};

/// The attributes before an expression. `syn` attaches them to its leftmost operand.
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

/// The token that gives an expression its position, for those that do not start with an operand or
/// a path.
fn leading_span(expr: &syn::Expr) -> Span {
    use syn::Expr as S;
    match expr {
        S::Array(e) => e.bracket_token.span.open(),
        S::Break(e) => e.break_token.span,
        S::Closure(e) if e.asyncness.is_none() => e.or1_token.span,
        S::Const(e) => e.const_token.span,
        S::Continue(e) => e.continue_token.span,
        S::If(e) => e.if_token.span,
        S::Let(e) => e.let_token.span,
        S::Lit(e) => e.lit.span(),
        S::Loop(e) => e.loop_token.span,
        S::Match(e) => e.match_token.span,
        S::RawAddr(e) => e.and_token.span,
        S::Reference(e) => e.and_token.span,
        S::Repeat(e) => e.bracket_token.span.open(),
        S::Return(e) => e.return_token.span,
        S::Tuple(e) => e.paren_token.span.open(),
        S::Unary(e) => e.op.span(),
        _ => (expr.to_token_stream().into_iter().next()).map_or(Span::call_site(), |t| t.span()),
    }
}

pub(super) fn member_name(member: &syn::Member) -> Name {
    match member {
        syn::Member::Named(ident) => name_of(ident),
        syn::Member::Unnamed(index) => Name::new(&index.index.to_string()),
    }
}

/// The binary operator, and whether it is a compound assignment. `&&` and `||` give `None`.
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
    let suffix = split_text(literal.suffix()).0;
    let mut suffix = (!suffix.is_empty()).then(|| Name::new(suffix));
    let value = match literal {
        syn::Lit::Bool(value) => Literal::Bool(value.value),
        syn::Lit::Char(value) => Literal::Char(value.value()),
        syn::Lit::Str(value) => Literal::Str(value.value().into()),
        syn::Lit::ByteStr(value) => Literal::Bytes(value.value().into()),
        syn::Lit::Byte(value) => {
            suffix = Some(Name::new("u8"));
            Literal::Int(value.value().into())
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

impl LoweringContext<'_> {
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
        let kept = exprs.iter().filter(|expr| cfg.keeps(attributes(expr)));
        kept.map(|expr| self.expr(expr)).collect()
    }

    /// Adds an expression at the position of its operand `first`. If a macro wrote its operator
    /// token `own`, it takes that token's position instead.
    fn led_by(&mut self, first: ExprId, own: Span, kind: ExprKind) -> ExprId {
        match self.map.files.is_from_expansion(own) {
            true => self.add(kind, self.pos(own)),
            false => self.add(kind, self.tree.exprs[first].pos),
        }
    }

    fn nested_expr(&mut self, expr: &syn::Expr) -> ExprId {
        use syn::Expr as S;
        let kind = match expr {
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
            S::Unsafe(e) => {
                self.tree.has_unsafe_block = true;
                return self.block(&e.block, None);
            }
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
                let bytes = vec![self.literal(Literal::Bytes(bytes.into()), pos)];
                return self.call_core("ffi::CStr::from_bytes_with_nul_unchecked", bytes, pos);
            }
            S::Lit(e) => literal(&e.lit).unwrap_or_else(|error| ExprKind::Error(error, Vec::new())),
            S::Tuple(e) => ExprKind::Tuple(self.exprs(&e.elems)),
            S::Array(e) => ExprKind::Array(self.exprs(&e.elems)),
            S::Repeat(e) => ExprKind::Repeat(self.expr(&e.expr), self.ast((*e.len).clone())),
            S::Reference(e) => {
                let mutability = Mutability::of(e.mutability);
                ExprKind::Borrow(Pointer::Reference, mutability, self.expr(&e.expr))
            }
            S::RawAddr(e) => {
                let mutability = match e.mutability {
                    syn::PointerMutability::Const(_) => Mutability::Shared,
                    syn::PointerMutability::Mut(_) => Mutability::Mut,
                };
                ExprKind::Borrow(Pointer::Raw, mutability, self.expr(&e.expr))
            }
            S::Unary(e) => self.unary(e),
            S::Const(e) => ExprKind::ConstBlock(self.block(&e.block, None)),
            S::If(e) => {
                let (condition, then) =
                    self.scoped(|t| (t.expr(&e.cond), t.block(&e.then_branch, None)));
                let otherwise = e.else_branch.as_ref().map(|(_, branch)| self.expr(branch));
                ExprKind::If(condition, then, otherwise, self.edition(e.if_token.span, e))
            }
            S::Let(e) => {
                let value = self.expr(&e.expr);
                ExprKind::Let(self.pat(&e.pat), value)
            }
            S::Match(e) => self.match_expr(e),
            S::Loop(e) => self.scoped(|this| {
                let label = this.locals.push_target(e.label.as_ref(), true);
                ExprKind::Loop(label, this.block(&e.body, None))
            }),
            S::Break(e) => {
                let value = e.expr.as_ref().map(|value| self.expr(value));
                self.jump(e.label.as_ref(), |label| ExprKind::Break(label, value))
            }
            S::Continue(e) => self.jump(e.label.as_ref(), ExprKind::Continue),
            S::Return(e) => ExprKind::Return(e.expr.as_ref().map(|value| self.expr(value))),
            S::Closure(e) if e.asyncness.is_none() => self.closure(e),
            S::Async(_) | S::Await(_) | S::Closure(_) => {
                let error = DeferredError::host_only("`async` code cannot run on a device");
                self.error_expr(error, expr.to_token_stream())
            }
            _ => {
                let message = "the kernel compiler does not know this kind of expression";
                self.error_expr(DeferredError::invalid(message), expr.to_token_stream())
            }
        };
        self.add(kind, self.pos(leading_span(expr)))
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
                let mut method = syn::PathSegment::from(e.method.clone());
                if let Some(arguments) = &e.turbofish {
                    method.arguments = syn::PathArguments::AngleBracketed(arguments.clone());
                }
                let args = [vec![first], self.exprs(&e.args)].concat();
                ExprKind::Method {
                    method: self.ast(method),
                    name_pos: self.pos(e.method.span()),
                    args,
                }
            }
            S::Field(e) => ExprKind::Field {
                base: first,
                name: member_name(&e.member),
                scope: self.scope.clone(),
            },
            S::Index(e) => ExprKind::Index {
                base: first,
                index: self.expr(&e.index),
                bracket: self.pos(e.bracket_token.span.open()),
            },
            S::Cast(e) => ExprKind::Cast(first, self.ast((*e.ty).clone())),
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
        let name = path.get_ident().filter(|_| qself.is_none());
        let local = name.and_then(|name| self.variable(name));
        let kind = local.map_or_else(|| ExprKind::Path(self.path(qself, path)), ExprKind::Local);
        self.add(kind, self.path_pos(qself, path))
    }

    fn unary(&mut self, expr: &syn::ExprUnary) -> ExprKind {
        let operand = self.expr(&expr.expr);
        match (&expr.op, &self.tree.exprs[operand].kind) {
            (syn::UnOp::Deref(_), _) => ExprKind::Deref(operand),
            (syn::UnOp::Not(_), _) => ExprKind::Unary(UnaryOp::Not, operand),
            // `-128i8` is one constant, and does not overflow.
            (_, ExprKind::Literal(Literal::Int(value), suffix)) if is_bare_literal(&expr.expr) => {
                ExprKind::Literal(Literal::Int(value.wrapping_neg()), *suffix)
            }
            _ => ExprKind::Unary(UnaryOp::Neg, operand),
        }
    }

    fn jump(
        &self,
        label: Option<&syn::Lifetime>,
        jump: impl FnOnce(LabelId) -> ExprKind,
    ) -> ExprKind {
        let Some(target) = self.target(label) else {
            let error = DeferredError::invalid("there is no such loop or label here");
            return ExprKind::Error(error, Vec::new());
        };
        jump(target)
    }

    fn match_expr(&mut self, expr: &syn::ExprMatch) -> ExprKind {
        let (value, cfg) = (self.expr(&expr.expr), self.cfg);
        let kept = expr.arms.iter().filter(|arm| cfg.keeps(&arm.attrs));
        let arms = kept.map(|arm| {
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

    /// The variables declared before `first_local` that are mentioned by the expressions from
    /// `first_expr` on.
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
            syn::ReturnType::Type(_, ty) => Some(self.ast((**ty).clone())),
        };
        let is_kept = |input: &&syn::Pat| match input {
            syn::Pat::Type(syn::PatType { attrs, .. })
            | syn::Pat::Ident(syn::PatIdent { attrs, .. })
            | syn::Pat::Wild(syn::PatWild { attrs, .. }) => self.cfg.keeps(attrs),
            _ => true,
        };
        let inputs: Vec<_> = expr.inputs.iter().filter(is_kept).collect();
        self.scoped(|this| {
            let params = Vec::from_iter(inputs.iter().map(|input| this.annotated_pat(input)));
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
