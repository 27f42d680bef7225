//! rustc never sees the device library, so these tests type all of it and compare its names with std's.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::error::DeferredError;
use super::infer::{ExprKind, PatKind};
use super::intern::Name;
use super::names::{CrateId, DefId, DefKind, Visibility};
use super::program::Program;
use super::syntax::files::Pos;
use super::types::{Head, Mutability, Predicate, Ty};
use crate::{Compiler, MemorySource, Toolchain};

fn errors(program: &Program, id: DefId) -> Vec<(DeferredError, Pos)> {
    let def = program.def(id);
    let here = |error| (error, def.pos);
    let bound_error = |predicate: &Predicate| match *predicate {
        Predicate::Error(_, error) => Some(error),
        _ => predicate.inputs().iter().find_map(|ty| ty.error()),
    };
    match &def.kind {
        DefKind::Impl(_) => {
            let unresolved =
                program.impl_trait_path(id).is_some() && program.impl_trait(id).is_none();
            let unresolved = unresolved.then(|| DeferredError::invalid("the trait is not found"));
            let bounds = program.predicates(id).iter().find_map(bound_error);
            return unresolved
                .or(program.type_of(id).error())
                .or(bounds)
                .map(here)
                .into_iter()
                .collect();
        }
        DefKind::Variant(_) => {
            return program
                .field_types(id)
                .iter()
                .filter_map(|ty| ty.error())
                .map(here)
                .collect();
        }
        DefKind::Fn { body: Some(_), .. } => {}
        DefKind::Const(item) if item.get().map_or(true, |item| item.value.is_some()) => {}
        _ => return Vec::new(),
    }
    let body = match program.thir(id) {
        Ok(body) => body,
        Err(error) => return vec![here(error)],
    };
    let exprs = body.exprs.values().filter_map(|expr| match expr.kind {
        ExprKind::Error(error, _) => Some((error, expr.pos)),
        ExprKind::Call(function, _) => Some((function.error().or(expr.ty.error())?, expr.pos)),
        _ => Some((expr.ty.error()?, expr.pos)),
    });
    let pats = body.pats.values().filter_map(|pat| match pat.kind {
        PatKind::Error(error, _) => Some((error, pat.pos)),
        _ => None,
    });
    let bounds = program
        .predicates(id)
        .iter()
        .find_map(bound_error)
        .map(here);
    body.errors
        .iter()
        .copied()
        .chain(bounds)
        .chain(exprs)
        .chain(pats)
        .take(1)
        .collect()
}

fn all_defs(program: &Program) -> impl Iterator<Item = DefId> {
    (0..).map(DefId).take_while(|&id| program.exists(id))
}

/// Loads the whole library, and reports each impl that a query about its trait or type might not
/// have loaded.
fn read_whole_library(program: &Program) -> Vec<String> {
    let modules = all_defs(program).filter(|&id| program.def(id).as_module().is_some());
    let mut impls: Vec<_> = modules.flat_map(|id| program.load_all(id)).collect();
    impls.retain(|(id, names)| {
        let of = program
            .impl_trait(*id)
            .map(|bound| program.def(bound.def).name);
        let subject = program.impl_key(program.type_of(*id).head());
        !of.iter().chain(&subject).any(|key| names.contains(key))
    });
    for id in all_defs(program).filter(|&id| program.def(id).as_adt().is_some()) {
        for name in "Clone Copy PartialEq Eq PartialOrd Ord Default Hash".split(' ') {
            program.load_impls_of(id, Some(Name::new(name)));
        }
    }
    let describe = |(id, names)| {
        let at = program.position(program.def(id).pos);
        format!("{at}: an impl is for none of {names:?}")
    };
    impls.into_iter().map(describe).collect()
}

#[test]
fn every_body_of_the_library_has_types() {
    let check = |program: &Program| {
        let (mut report, mut bodies) = (BTreeSet::from_iter(read_whole_library(program)), 0);
        let failures = program.collection_errors().into_iter();
        report.extend(failures.map(|error| error.0.message.clone()));
        // Checking a definition adds the definitions inside it, which the loop then visits too.
        for id in all_defs(program) {
            program.assoc_items(id);
            bodies += usize::from(matches!(
                program.def(id).kind,
                DefKind::Fn { body: Some(_), .. }
            ));
            for (error, pos) in errors(program, id) {
                let at = program.files.location(pos);
                report.insert(format!(
                    "{}:{}:{}: {}",
                    at.file, at.line, at.column, error.0.message
                ));
            }
        }
        (Vec::from_iter(report), bodies)
    };
    let (report, bodies) = Compiler::new(Arc::new(MemorySource::new("")))
        .run(move |front| check(front.program()))
        .unwrap();
    assert!(report.is_empty(), "{}", report.join("\n"));
    assert!(bodies > 1000, "only {bodies} bodies were found");
}

/// The public associated items of what `std_names.txt` calls `owner`, or `None` if the library does
/// not model it.
fn assoc_items_of(program: &Program, owner: &str) -> Option<Vec<DefId>> {
    let heads = match owner {
        "array" => vec![Head::Array],
        "slice" => vec![Head::Slice],
        "pointer" => vec![Head::Ptr(Mutability::Shared), Head::Ptr(Mutability::Mut)],
        _ if let Some(primitive) = Ty::primitive(owner) => vec![primitive.head()],
        _ => match program.library_path(CrateId::CORE, owner)? {
            def if matches!(program.def(def).kind, DefKind::Trait(..)) => {
                return Some(program.assoc_items(def).to_vec());
            }
            def => vec![program.type_of(def).head()],
        },
    };
    let impls = heads
        .into_iter()
        .flat_map(|head| program.inherent_impls(head).to_vec());
    let items = impls.flat_map(|item| program.assoc_items(item)).copied();
    Some(
        items
            .filter(|&id| matches!(program.def(id).visibility, Visibility::Public))
            .collect(),
    )
}

/// A missing method would let a user's trait method take its place, and an extra one would do the
/// reverse.
#[test]
fn modelled_types_have_the_methods_of_std_and_no_others() {
    let check = |program: &Program| {
        let (mut report, mut modelled) = (Vec::new(), 0);
        let listed = include_str!("../../library/std_names.txt").replace("\n    ", " ");
        for (owner, names) in listed.lines().map(|line| line.split_once(": ").unwrap()) {
            let Some(items) = assoc_items_of(program, owner) else {
                continue;
            };
            let defs = items.iter().map(|&id| program.def(id));
            let values = defs.filter(|def| !matches!(def.kind, DefKind::Alias(_)));
            let ours: BTreeSet<_> = values
                .map(|def| def.name.as_str())
                .filter(|name| !name.starts_with("__"))
                .collect();
            let theirs: BTreeSet<_> = names.split(' ').collect();
            report.extend(
                theirs
                    .difference(&ours)
                    .map(|name| format!("missing: {owner}::{name}")),
            );
            report.extend(
                ours.difference(&theirs)
                    .map(|name| format!("extra: {owner}::{name}")),
            );
            modelled += 1;
        }
        (report, modelled)
    };
    let (report, modelled) = Compiler::new(Arc::new(MemorySource::new("")))
        .run(move |front| check(front.program()))
        .unwrap();
    assert!(report.is_empty(), "{}", report.join("\n"));
    assert!(
        modelled > 100,
        "only {modelled} types and traits were found"
    );
}

/// A probe names the library's items by these paths, so each must be one that std has.
#[test]
fn std_has_each_public_path() {
    let imports = |program: &Program| {
        read_whole_library(program);
        let is_named = |&id: &DefId| {
            use DefKind::*;
            matches!(program.def(id).kind, Adt(_) | Trait(..) | Module(_))
        };
        let listed = include_str!("../../library/std_names.txt").lines();
        for owner in listed.filter_map(|line| Some(line.split_once(": ")?.0)) {
            let def = program.library_path(CrateId::CORE, owner);
            if let Some(def) = def.filter(|&def| program.def(def).as_module().is_none()) {
                let path = program.std_path(def).map(Name::as_str);
                assert_eq!(path, Some(&*format!("::std::{owner}")));
            }
        }
        let item = |id| {
            let (path, count) = (program.std_path(id)?, program.generics(id).params.len());
            let is_internal = |name| path.as_str().starts_with(name);
            if is_internal("::std::arch::") && !path.as_str().contains(std::env::consts::ARCH) {
                return None;
            }
            Some(match program.def(id).as_adt() {
                None if is_internal("::std::float") || is_internal("::std::lang") => return None,
                Some(_) => format!(
                    "const _: () = {{ let _: {path}<{}>; }};\n",
                    "_,".repeat(count)
                ),
                None => format!("use {path} as _;\n"),
            })
        };
        String::from_iter(all_defs(program).filter(is_named).filter_map(item))
    };
    let compiler = Compiler::new(Arc::new(MemorySource::new("")));
    let library = compiler.run(move |front| imports(front.program())).unwrap();
    assert!(library.lines().count() > 200, "{library}");
    let errors = Toolchain::own("rustc".into())
        .errors(&library, &Default::default())
        .unwrap();
    // Some paths are unstable, and the `_` arguments cannot be inferred.
    let is_expected = |line: &&str| {
        ["E0658", "E0282", "E0283", "E0284", "aborting"]
            .iter()
            .any(|code| line.contains(code))
    };
    let unexpected: Vec<_> = errors.lines().filter(|line| !is_expected(line)).collect();
    assert!(unexpected.is_empty(), "{}", unexpected.join("\n"));
}
