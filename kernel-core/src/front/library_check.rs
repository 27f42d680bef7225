//! rustc never sees the device library, so this test types all of it.

use std::sync::Arc;

use super::infer::{ExprKind, PatKind};
use super::intern::Fault;
use super::names::{DefId, DefKind};
use super::program::Program;
use super::syntax::files::Pos;
use super::types::Predicate;
use crate::{Compiler, MemorySource};

fn faults(program: &Program, id: DefId) -> Vec<(Fault, Pos)> {
    let def = program.def(id);
    let here = |fault| (fault, def.pos);
    let foreign = |predicate: &Predicate| match *predicate {
        Predicate::Foreign(_, fault) => Some(fault),
        _ => predicate.inputs().iter().find_map(|ty| ty.fault()),
    };
    match &def.kind {
        DefKind::Impl(_) => {
            let unresolved =
                program.impl_trait_path(id).is_some() && program.impl_trait(id).is_none();
            let unresolved = unresolved.then(|| Fault::invalid("the trait is not found"));
            let bounds = program.predicates(id).iter().find_map(foreign);
            return unresolved
                .or(program.type_of(id).fault())
                .or(bounds)
                .map(here)
                .into_iter()
                .collect();
        }
        DefKind::Variant(_) => {
            return program
                .field_types(id)
                .iter()
                .filter_map(|ty| ty.fault())
                .map(here)
                .collect();
        }
        DefKind::Fn { body: Some(_), .. } => {}
        DefKind::Const(item) if item.get().map_or(true, |item| item.value.is_some()) => {}
        _ => return Vec::new(),
    }
    let body = match program.body(id) {
        Ok(body) => body,
        Err(fault) => return vec![here(fault)],
    };
    let exprs = body.exprs.values().filter_map(|expr| match expr.kind {
        ExprKind::Fault(fault, _) => Some((fault, expr.pos)),
        ExprKind::Call(function, _) => Some((function.fault().or(expr.ty.fault())?, expr.pos)),
        _ => Some((expr.ty.fault()?, expr.pos)),
    });
    let pats = body.pats.values().filter_map(|pat| match pat.kind {
        PatKind::Fault(fault, _) => Some((fault, pat.pos)),
        _ => None,
    });
    let bounds = program.predicates(id).iter().find_map(foreign).map(here);
    body.errors
        .iter()
        .copied()
        .chain(bounds)
        .chain(exprs)
        .chain(pats)
        .take(1)
        .collect()
}

#[test]
fn every_body_of_the_library_has_types() {
    let check = |program: &Program| {
        let (mut report, mut bodies) = (std::collections::BTreeSet::new(), 0);
        report.extend(
            program
                .faults
                .borrow()
                .iter()
                .map(|fault| fault.0.message.clone()),
        );
        // Checking a definition adds those inside it.
        for id in (0..).map(DefId).take_while(|&id| program.exists(id)) {
            program.members(id);
            bodies += usize::from(matches!(
                program.def(id).kind,
                DefKind::Fn { body: Some(_), .. }
            ));
            for (fault, pos) in faults(program, id) {
                let at = program.files.location(pos);
                report.insert(format!(
                    "{}:{}:{}: {}",
                    at.file, at.line, at.column, fault.0.message
                ));
            }
        }
        (Vec::from_iter(report), bodies)
    };
    let (report, bodies) = Compiler::new(Arc::new(MemorySource::new("")))
        .run(check)
        .unwrap();
    assert!(report.is_empty(), "{}", report.join("\n"));
    assert!(bodies > 1000, "only {bodies} bodies were found");
}
