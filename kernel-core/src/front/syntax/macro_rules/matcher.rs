//! Matches a macro's input against one rule. This mirrors `rustc_expand::mbe::macro_parser`.
//!
//! The rule is compiled to a nondeterministic automaton, whose states are [`MatcherLoc`]s. The
//! input is read once, with no backtracking, while a set of [`MatcherPos`]s tracks every way to
//! have matched it so far. A plain token advances all the positions that expect it. A fragment
//! takes an unknown number of tokens, so it is parsed only if exactly one position wants it and no
//! other can advance. Anything else is an ambiguity error.
//!
//! Take the rule `$($a:ident),* $(,)?` and the input `x, y`:
//!
//! | next token | the positions expect | what happens |
//! | --- | --- | --- |
//! | `x` | `$a`, the final comma, or the end | `$a` is parsed |
//! | `,` | the separator, the final comma, or the end | two positions advance |
//! | `y` | `$a`, or the end | `$a` is parsed |
//! | the end | the separator, the final comma, or the end | one position matches |
//!
//! rustc gives each position its own copy-on-write list of matches. Here positions append to a
//! shared log, and only the one that succeeds builds its matches.

use proc_macro2::{Delimiter, TokenTree};
use rustc_hash::FxHashMap;

use super::nonterminal;
use super::rule::{KleeneOp, MetaVar, RuleTree, Specifier, token_length};
use crate::Edition;
use crate::front::error::DeferredError;
use crate::front::syntax::fragment::FragmentKind;
use crate::front::syntax::hygiene::{as_crate_root, is_raw, name_of, split_text};
use crate::front::syntax::tokens::EditionOf;

/// What a metavariable matched.
pub enum NamedMatch {
    Single(Vec<TokenTree>),
    Sequence(Vec<NamedMatch>),
}

pub type NamedMatches = FxHashMap<MetaVar, NamedMatch>;

/// A state of the automaton. Except for `Jump`, each leads on to the next in the list.
enum MatcherLoc {
    Token(Vec<TokenTree>),
    Open(Delimiter),
    /// The end of a group or of the input.
    Close,
    /// A `$name:kind`, with the number of repetitions around it.
    MetaVarDecl(MetaVar, Specifier, usize),
    /// The start of a repetition, with the metavariables inside it and the number of repetitions
    /// around it.
    Sequence(Vec<MetaVar>, usize),
    /// Leads to the given state as well as to the next.
    Fork(usize),
    Jump(usize),
}

/// The left side of a rule, compiled to an automaton.
pub struct Matcher(Vec<MatcherLoc>);

impl Matcher {
    pub fn new(trees: &[RuleTree]) -> Matcher {
        let mut matcher = Matcher(Vec::new());
        matcher.add(trees, 0);
        matcher.0.push(MatcherLoc::Close);
        matcher
    }

    fn add(&mut self, trees: &[RuleTree], depth: usize) {
        for tree in trees {
            match tree {
                RuleTree::Token(token) | RuleTree::MetaVar(_, token) => {
                    self.0.push(MatcherLoc::Token(token.clone()))
                }
                RuleTree::Group(delimiter, body) => {
                    self.0.push(MatcherLoc::Open(*delimiter));
                    self.add(body, depth);
                    self.0.push(MatcherLoc::Close);
                }
                RuleTree::MetaVarDecl(variable, specifier) => self
                    .0
                    .push(MatcherLoc::MetaVarDecl(*variable, *specifier, depth)),
                RuleTree::Sequence {
                    body,
                    separator,
                    kleene_op,
                } => {
                    let (mut variables, mut exits) = (Vec::new(), Vec::new());
                    RuleTree::variables(body, &mut |variable| variables.push(variable));
                    self.0.push(MatcherLoc::Sequence(variables, depth));
                    let mut add_exit = |locs: &mut Vec<MatcherLoc>| {
                        exits.push(locs.len());
                        locs.push(MatcherLoc::Fork(0));
                    };
                    if *kleene_op != KleeneOp::OneOrMore {
                        add_exit(&mut self.0);
                    }
                    let first = self.0.len();
                    self.add(body, depth + 1);
                    if *kleene_op != KleeneOp::ZeroOrOne {
                        add_exit(&mut self.0);
                        if !separator.is_empty() {
                            self.0.push(MatcherLoc::Token(separator.clone()));
                        }
                        self.0.push(MatcherLoc::Jump(first));
                    }
                    for exit in exits {
                        self.0[exit] = MatcherLoc::Fork(self.0.len());
                    }
                }
            }
        }
    }

    /// Matches `input`. Returns `None` if the next rule should be tried, and an error if the whole
    /// call fails.
    pub fn matches(
        &self,
        input: &[TokenTree],
        macro_edition: Edition,
        edition: EditionOf,
    ) -> Result<Option<NamedMatches>, DeferredError> {
        let mut parser = TtParser {
            locs: &self.0,
            macro_edition,
            edition,
            events: Vec::new(),
        };
        let start = MatcherPos {
            loc: 0,
            last_event: None,
        };
        let finished = parser.group(vec![start], input)?.pop();
        Ok(finished.map(|pos| parser.matches(pos)))
    }
}

#[derive(Clone, Copy)]
struct MatcherPos {
    loc: usize,
    last_event: Option<usize>,
}

impl MatcherPos {
    fn next(self) -> MatcherPos {
        self.at(self.loc + 1)
    }

    fn at(self, loc: usize) -> MatcherPos {
        MatcherPos { loc, ..self }
    }
}

struct TtParser<'a> {
    locs: &'a [MatcherLoc],
    macro_edition: Edition,
    edition: EditionOf<'a>,
    /// A log of each position as it was at a fragment or at the start of a repetition, with the
    /// tokens that it took there. Each event links to the one before, so positions share their
    /// history from before a fork.
    events: Vec<(MatcherPos, Vec<TokenTree>)>,
}

impl TtParser<'_> {
    fn record(&mut self, pos: MatcherPos, tokens: Vec<TokenTree>) -> MatcherPos {
        self.events.push((pos, tokens));
        MatcherPos {
            last_event: Some(self.events.len() - 1),
            ..pos.next()
        }
    }

    /// Advances positions, without consuming input, to the states that need a token. Two that reach
    /// the same state are merged: if they led to a match, rustc would reject the call as ambiguous.
    fn epsilon_closure(&mut self, mut positions: Vec<MatcherPos>) -> Vec<MatcherPos> {
        let (mut waiting, mut seen) = (Vec::new(), Vec::new());
        while let Some(pos) = positions.pop() {
            if seen.contains(&pos.loc) {
                continue;
            }
            seen.push(pos.loc);
            match self.locs[pos.loc] {
                MatcherLoc::Sequence(..) => positions.push(self.record(pos, Vec::new())),
                MatcherLoc::Fork(other) => positions.extend([pos.next(), pos.at(other)]),
                MatcherLoc::Jump(loc) => positions.push(pos.at(loc)),
                _ => waiting.push(pos),
            }
        }
        waiting
    }

    /// Whether `pos` is at a fragment that is repeated alone up to the end of its group. No other
    /// position can arise there, so the common `$($rest:tt)*` can bypass the automaton.
    fn ends_group(&self, pos: MatcherPos) -> bool {
        matches!(
            &self.locs[pos.loc + 1..],
            [MatcherLoc::Fork(_), MatcherLoc::Jump(first), MatcherLoc::Close, ..] if *first == pos.loc
        )
    }

    /// Runs the automaton over the tokens of one group, and returns the positions that get past its
    /// end.
    fn group(
        &mut self,
        mut positions: Vec<MatcherPos>,
        mut rest: &[TokenTree],
    ) -> Result<Vec<MatcherPos>, DeferredError> {
        // `$($v:vis)*`, which rustc rejects, would match an empty fragment for ever.
        let mut empty_fragments = 0;
        while !positions.is_empty() {
            let (token, mut fragments) = (&rest[..token_length(rest)], Vec::new());
            let mut advancing = self.epsilon_closure(positions);
            advancing.retain(|&pos| match (&self.locs[pos.loc], token) {
                (loc, []) => matches!(loc, MatcherLoc::Close),
                (MatcherLoc::Token(wanted), _) => is_same_token(wanted, token),
                (MatcherLoc::Open(delimiter), [TokenTree::Group(group)]) => {
                    *delimiter == group.delimiter() && *delimiter != Delimiter::None
                }
                (MatcherLoc::MetaVarDecl(_, specifier, _), _) => {
                    let kind = specifier.kind(self.macro_edition);
                    let begins =
                        |&kind: &FragmentKind| nonterminal::may_begin(kind, token, self.edition);
                    fragments.extend(kind.filter(begins).map(|kind| (pos, kind)));
                    false
                }
                _ => false,
            });
            positions = advancing.into_iter().map(MatcherPos::next).collect();
            let left = rest.len();
            match (&fragments[..], token) {
                (_, []) => break,
                ([], [TokenTree::Group(group)]) if !positions.is_empty() => {
                    positions = self.group(positions, &Vec::from_iter(group.stream()))?;
                    rest = &rest[1..];
                }
                ([], _) => rest = &rest[token.len()..],
                (&[(mut pos, kind)], _)
                    if positions.is_empty() && empty_fragments < self.locs.len() =>
                {
                    let mut tokens = nonterminal::take(kind, &mut rest, self.edition)?;
                    while !rest.is_empty() && kind == FragmentKind::Tt && self.ends_group(pos) {
                        pos = self.record(pos, tokens).at(pos.loc);
                        tokens = nonterminal::take(kind, &mut rest, self.edition)?;
                    }
                    positions.push(self.record(pos, tokens));
                }
                _ => {
                    return Err(DeferredError::invalid(
                        "a macro's rule can match this call in several ways",
                    ));
                }
            }
            empty_fragments = match rest.len() == left {
                true => empty_fragments + 1,
                false => 0,
            };
        }
        Ok(positions)
    }

    /// Builds the matches by replaying the events that led to `pos`.
    fn matches(mut self, pos: MatcherPos) -> NamedMatches {
        let earlier = |&at: &usize| self.events[at].0.last_event;
        let history = Vec::from_iter(std::iter::successors(pos.last_event, earlier));
        let mut matches = NamedMatches::default();
        for at in history.into_iter().rev() {
            let (pos, tokens) = &mut self.events[at];
            match &self.locs[pos.loc] {
                MatcherLoc::MetaVarDecl(variable, _, depth) => {
                    let tokens = NamedMatch::Single(std::mem::take(tokens));
                    bind(&mut matches, *variable, *depth, tokens)
                }
                MatcherLoc::Sequence(variables, depth) => {
                    for &variable in variables {
                        let empty = NamedMatch::Sequence(Vec::new());
                        bind(&mut matches, variable, *depth, empty);
                    }
                }
                _ => {}
            }
        }
        matches
    }
}

/// Adds `new` to the match of `variable`, in the latest iteration of each of the `depth`
/// repetitions around it.
fn bind(matches: &mut NamedMatches, variable: MetaVar, depth: usize, new: NamedMatch) {
    if depth == 0 {
        return drop(matches.insert(variable, new));
    }
    let innermost = (1..depth).fold(matches.get_mut(&variable), |outer, _| match outer {
        Some(NamedMatch::Sequence(iterations)) => iterations.last_mut(),
        _ => None,
    });
    if let Some(NamedMatch::Sequence(iterations)) = innermost {
        iterations.push(new);
    }
}

/// Compares two tokens without regard to hygiene.
fn is_same_token(wanted: &[TokenTree], found: &[TokenTree]) -> bool {
    let same = |pair: (&TokenTree, &TokenTree)| match pair {
        (TokenTree::Ident(a), TokenTree::Ident(b)) => {
            let spelling = |word| (name_of(word), is_raw(word), as_crate_root(word).is_some());
            spelling(a) == spelling(b)
        }
        (TokenTree::Punct(a), TokenTree::Punct(b)) => a.as_char() == b.as_char(),
        (TokenTree::Literal(a), TokenTree::Literal(b)) => {
            split_text(&a.to_string()).0 == split_text(&b.to_string()).0
        }
        _ => false,
    };
    wanted.len() == found.len() && wanted.iter().zip(found).all(same)
}
