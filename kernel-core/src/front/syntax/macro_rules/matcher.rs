//! Matches a macro's input against one rule.
//!
//! As in rustc, a rule is a nondeterministic automaton, and the input is read once. A thread is one
//! way to have matched the input so far. Plain tokens advance any number of threads, but a fragment
//! is parsed only if no other thread can go on. So for `$($a:ident),* $(,)?` and `x, y`, two threads
//! take the comma, and then only the one that waits for `$a` can take `y`.

use proc_macro2::{Delimiter, TokenTree};
use rustc_hash::FxHashMap;

use super::grammar;
use super::pattern::{Piece, Repetition, Specifier, Variable, token_length};
use crate::Edition;
use crate::front::intern::DeferredError;
use crate::front::syntax::fragment::FragmentKind;
use crate::front::syntax::hygiene::{as_crate_root, is_raw, name_of, split_text};
use crate::front::syntax::keywords::EditionOf;

/// What a metavariable matched.
pub enum Binding {
    Tokens(Vec<TokenTree>),
    Repeated(Vec<Binding>),
}

pub type Bindings = FxHashMap<Variable, Binding>;

/// A state of the automaton. Unless it says otherwise, the next one follows it.
enum Step {
    Token(Vec<TokenTree>),
    Open(Delimiter),
    /// The end of a group or of the input.
    Close,
    /// With the number of repetitions around it.
    Fragment(Variable, Specifier, usize),
    /// The start of a repetition that holds these variables, with the number of others around it.
    Repeat(Vec<Variable>, usize),
    /// Goes to this step as well as the next.
    Fork(usize),
    Jump(usize),
}

/// The left side of a rule.
pub struct Matcher(Vec<Step>);

impl Matcher {
    pub fn new(pieces: &[Piece]) -> Matcher {
        let mut matcher = Matcher(Vec::new());
        matcher.add(pieces, 0);
        matcher.0.push(Step::Close);
        matcher
    }

    fn add(&mut self, pieces: &[Piece], depth: usize) {
        for piece in pieces {
            match piece {
                Piece::Token(token) | Piece::Substitute(_, token) => {
                    self.0.push(Step::Token(token.clone()))
                }
                Piece::Group(delimiter, body) => {
                    self.0.push(Step::Open(*delimiter));
                    self.add(body, depth);
                    self.0.push(Step::Close);
                }
                Piece::Fragment(variable, specifier) => {
                    self.0.push(Step::Fragment(*variable, *specifier, depth))
                }
                Piece::Repeat {
                    body,
                    separator,
                    repetition,
                } => {
                    let (mut variables, mut exits) = (Vec::new(), Vec::new());
                    Piece::variables(body, &mut |variable| variables.push(variable));
                    self.0.push(Step::Repeat(variables, depth));
                    let mut add_exit = |steps: &mut Vec<Step>| {
                        exits.push(steps.len());
                        steps.push(Step::Fork(0));
                    };
                    if *repetition != Repetition::AtLeastOne {
                        add_exit(&mut self.0);
                    }
                    let first = self.0.len();
                    self.add(body, depth + 1);
                    if *repetition != Repetition::AtMostOne {
                        add_exit(&mut self.0);
                        if !separator.is_empty() {
                            self.0.push(Step::Token(separator.clone()));
                        }
                        self.0.push(Step::Jump(first));
                    }
                    for exit in exits {
                        self.0[exit] = Step::Fork(self.0.len());
                    }
                }
            }
        }
    }

    /// What each metavariable matches, or `None` if the next rule is to be tried. `own` is the
    /// macro's edition.
    pub fn bindings(
        &self,
        input: &[TokenTree],
        own: Edition,
        edition: EditionOf,
    ) -> Result<Option<Bindings>, DeferredError> {
        let mut run = Run {
            steps: &self.0,
            own,
            edition,
            events: Vec::new(),
        };
        let start = Thread {
            step: 0,
            last_event: None,
        };
        let finished = run.group(vec![start], input)?.pop();
        Ok(finished.map(|thread| run.bindings(thread)))
    }
}

#[derive(Clone, Copy)]
struct Thread {
    step: usize,
    last_event: Option<usize>,
}

impl Thread {
    fn next(self) -> Thread {
        self.at(self.step + 1)
    }

    fn at(self, step: usize) -> Thread {
        Thread { step, ..self }
    }
}

struct Run<'a> {
    steps: &'a [Step],
    own: Edition,
    edition: EditionOf<'a>,
    /// Each thread as it was at a fragment or the start of a repetition, and the tokens that it
    /// took there. Threads share the events before their fork.
    events: Vec<(Thread, Vec<TokenTree>)>,
}

impl Run<'_> {
    fn record(&mut self, thread: Thread, tokens: Vec<TokenTree>) -> Thread {
        self.events.push((thread, tokens));
        Thread {
            last_event: Some(self.events.len() - 1),
            ..thread.next()
        }
    }

    /// Advances threads to the steps that need a token. Two that meet are ambiguous to rustc if
    /// they lead anywhere, so one is enough.
    fn settle(&mut self, mut threads: Vec<Thread>) -> Vec<Thread> {
        let (mut waiting, mut seen) = (Vec::new(), Vec::new());
        while let Some(thread) = threads.pop() {
            if seen.contains(&thread.step) {
                continue;
            }
            seen.push(thread.step);
            match self.steps[thread.step] {
                Step::Repeat(..) => threads.push(self.record(thread, Vec::new())),
                Step::Fork(other) => threads.extend([thread.next(), thread.at(other)]),
                Step::Jump(step) => threads.push(thread.at(step)),
                _ => waiting.push(thread),
            }
        }
        waiting
    }

    /// Whether the thread is at a fragment that is repeated alone up to the end of its group. No
    /// other thread can arise there, so the common `$($rest:tt)*` need not run the automaton.
    fn ends_group(&self, thread: Thread) -> bool {
        matches!(
            &self.steps[thread.step + 1..],
            [Step::Fork(_), Step::Jump(first), Step::Close, ..] if *first == thread.step
        )
    }

    /// The threads that match all of a group's tokens, after its end.
    fn group(
        &mut self,
        mut threads: Vec<Thread>,
        mut rest: &[TokenTree],
    ) -> Result<Vec<Thread>, DeferredError> {
        // `$($v:vis)*`, which rustc rejects, would match nothing for ever.
        let mut empty_fragments = 0;
        while !threads.is_empty() {
            let (token, mut fragments) = (&rest[..token_length(rest)], Vec::new());
            let mut takers = self.settle(threads);
            takers.retain(|&thread| match (&self.steps[thread.step], token) {
                (step, []) => matches!(step, Step::Close),
                (Step::Token(wanted), _) => is_same_token(wanted, token),
                (Step::Open(delimiter), [TokenTree::Group(group)]) => {
                    *delimiter == group.delimiter() && *delimiter != Delimiter::None
                }
                (Step::Fragment(_, specifier, _), _) => {
                    let kind = specifier.kind(self.own);
                    let begins =
                        |&kind: &FragmentKind| grammar::may_begin(kind, token, self.edition);
                    fragments.extend(kind.filter(begins).map(|kind| (thread, kind)));
                    false
                }
                _ => false,
            });
            threads = takers.into_iter().map(Thread::next).collect();
            let left = rest.len();
            match (&fragments[..], token) {
                (_, []) => break,
                ([], [TokenTree::Group(group)]) if !threads.is_empty() => {
                    threads = self.group(threads, &Vec::from_iter(group.stream()))?;
                    rest = &rest[1..];
                }
                ([], _) => rest = &rest[token.len()..],
                (&[(thread, kind)], _)
                    if threads.is_empty() && empty_fragments < self.steps.len() =>
                {
                    let mut thread = thread;
                    let mut tokens = grammar::take(kind, &mut rest, self.edition)?;
                    while !rest.is_empty() && kind == FragmentKind::Tt && self.ends_group(thread) {
                        thread = self.record(thread, tokens).at(thread.step);
                        tokens = grammar::take(kind, &mut rest, self.edition)?;
                    }
                    threads.push(self.record(thread, tokens));
                }
                _ => {
                    return Err(DeferredError::invalid(
                        "a macro's rule can match this call in several ways",
                    ));
                }
            }
            empty_fragments = if rest.len() == left {
                empty_fragments + 1
            } else {
                0
            };
        }
        Ok(threads)
    }

    /// Replays the events of a thread.
    fn bindings(mut self, thread: Thread) -> Bindings {
        let earlier = |&at: &usize| self.events[at].0.last_event;
        let history = Vec::from_iter(std::iter::successors(thread.last_event, earlier));
        let mut bindings = Bindings::default();
        for at in history.into_iter().rev() {
            let (thread, tokens) = &mut self.events[at];
            match &self.steps[thread.step] {
                Step::Fragment(variable, _, depth) => {
                    let tokens = Binding::Tokens(std::mem::take(tokens));
                    bind(&mut bindings, *variable, *depth, tokens)
                }
                Step::Repeat(variables, depth) => variables.iter().for_each(|&variable| {
                    bind(
                        &mut bindings,
                        variable,
                        *depth,
                        Binding::Repeated(Vec::new()),
                    )
                }),
                _ => {}
            }
        }
        bindings
    }
}

/// Adds `new` to the latest round of each of the `depth` repetitions around it.
fn bind(bindings: &mut Bindings, variable: Variable, depth: usize, new: Binding) {
    if depth == 0 {
        return drop(bindings.insert(variable, new));
    }
    let innermost = (1..depth).fold(bindings.get_mut(&variable), |outer, _| match outer {
        Some(Binding::Repeated(rounds)) => rounds.last_mut(),
        _ => None,
    });
    if let Some(Binding::Repeated(rounds)) = innermost {
        rounds.push(new);
    }
}

/// Hygiene does not count.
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
