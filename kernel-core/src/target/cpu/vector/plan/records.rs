//! Accesses that between them cover a small record for each lane, such as the three numbers of a
//! point. A full gang moves all the records at once, and sorts their fields by permutations.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Plan;
use super::slopes::Definitions;
use crate::ir::*;

pub const MAX_FIELDS: i64 = 4;

/// One access's part in a record. Loads are done by the first access, and stores by the last.
#[derive(Clone)]
pub struct Field {
    /// What is loaded into or stored from each field, in the order of memory.
    pub values: Rc<[Operand]>,
    /// This field's place among them.
    pub position: usize,
    pub leads: bool,
}

/// An address but for a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Root {
    base: Operand,
    index: Operand,
    stride: u64,
}

/// An access that may become a field.
struct Member {
    offset: i64,
    /// Its place in its region.
    at: usize,
    value: Operand,
}

/// The fields by their instructions' results. A store among them is given one, to name it by.
pub fn find(plan: &mut Plan, definitions: &Definitions) -> FxHashMap<Value, Field> {
    let (mut body, mut fields) = (
        std::mem::take(&mut plan.function.body),
        FxHashMap::default(),
    );
    search(&mut body, plan, definitions, &mut fields);
    plan.function.body = body;
    fields
}

fn search(
    region: &mut Region,
    plan: &mut Plan,
    definitions: &Definitions,
    fields: &mut FxHashMap<Value, Field>,
) {
    // Accesses that may still join, as only their own kind has come between.
    let mut open: FxHashMap<(Root, Type), Vec<Member>> = FxHashMap::default();
    let mut were_stores = false;
    for at in 0..region.len() {
        let inst = &mut region[at];
        inst.op
            .for_each_region_mut(|nested| search(nested, plan, definitions, fields));
        let (address, value, is_store) = match inst.op {
            Op::Load {
                address, access, ..
            } if access != Access::Atomic => (address, inst.results[0].into(), false),
            Op::Store {
                address,
                value,
                access,
                ..
            } if access != Access::Atomic => (address, value, true),
            ref op if op.is_pure() => continue,
            _ => {
                open.clear();
                continue;
            }
        };
        let (ty, (root, offset)) = (
            plan.function.type_of(value),
            take_apart(definitions, address),
        );
        // A store must not move past one that may overlap it.
        if is_store != std::mem::replace(&mut were_stores, is_store)
            || is_store && !open.contains_key(&(root, ty))
        {
            open.clear();
        }
        let Some(count) = field_count(plan, address, ty) else {
            continue;
        };
        let members = open.entry((root, ty)).or_default();
        members.push(Member { offset, at, value });
        if members.len() < count {
            continue;
        }
        let mut members = std::mem::take(members);
        let leader = if is_store { at } else { members[0].at };
        members.sort_unstable_by_key(|member| member.offset);
        if members
            .windows(2)
            .all(|pair| pair[0].offset.wrapping_add(ty.size() as i64) == pair[1].offset)
        {
            let values: Rc<[_]> = members.iter().map(|member| member.value).collect();
            for (position, &Member { at, .. }) in members.iter().enumerate() {
                let results = &mut region[at].results;
                results.extend(is_store.then(|| plan.function.values.alloc(ty)));
                fields.insert(
                    results[0],
                    Field {
                        values: values.clone(),
                        position,
                        leads: at == leader,
                    },
                );
            }
        }
    }
}

fn field_count(plan: &Plan, address: Operand, ty: Type) -> Option<usize> {
    let Operand::Value(value) = address else {
        return None;
    };
    let (stride, size) = (plan.shape(value).stride()?, ty.size() as i64);
    let is_plain =
        !matches!(ty, Type::Bool | Type::I128) && !plan.origins.of(address).is_interleaved();
    (is_plain && stride % size == 0 && (2..=MAX_FIELDS).contains(&(stride / size)))
        .then_some((stride / size) as usize)
}

fn take_apart(definitions: &Definitions, address: Operand) -> (Root, i64) {
    let definition = |operand| match operand {
        Operand::Value(value) => definitions.pure.get(&value),
        _ => None,
    };
    let bytes = |count: u128, stride: u64| (count as i64).wrapping_mul(stride as i64);
    match definition(address) {
        Some(&Op::Offset {
            base,
            index: Operand::Const(_, count),
            stride,
            ..
        }) => {
            let (root, offset) = take_apart(definitions, base);
            (root, offset.wrapping_add(bytes(count, stride)))
        }
        Some(&Op::Offset {
            base,
            index,
            stride,
            ..
        }) => match definition(index) {
            Some(&Op::Binary(BinaryOp::Add, index, Operand::Const(_, count))) => (
                Root {
                    base,
                    index,
                    stride,
                },
                bytes(count, stride),
            ),
            _ => (
                Root {
                    base,
                    index,
                    stride,
                },
                0,
            ),
        },
        _ => (
            Root {
                base: address,
                index: Operand::usize(0),
                stride: 0,
            },
            0,
        ),
    }
}
