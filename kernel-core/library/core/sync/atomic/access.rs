//! Ordered accesses, made of relaxed ones and fences.
//!
//! Each function is always inlined, so that a constant ordering leaves no fence that it does not ask for.

use super::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};
use crate::intrinsics::{self, fence};

/// Whether `place` is on a GPU thread's stack, which no other thread sees and atomic instructions cannot reach.
#[inline(always)]
fn is_on_stack<T>(place: *mut T) -> bool {
    intrinsics::has_address_spaces()
        && !intrinsics::in_global_memory::<T>(place)
        && !intrinsics::in_shared_memory::<T>(place)
}

#[inline(always)]
fn fence_before(order: Ordering) {
    if matches!(order, Release | AcqRel | SeqCst) {
        fence();
    }
}

#[inline(always)]
fn fence_after(order: Ordering) {
    if matches!(order, Acquire | AcqRel | SeqCst) {
        fence();
    }
}

#[inline(always)]
pub fn load<T>(place: *mut T, order: Ordering) -> T {
    match order {
        Release => panic!("there is no such thing as a release load"),
        AcqRel => panic!("there is no such thing as an acquire-release load"),
        _ if is_on_stack(place) => return place.read(),
        _ => fence_before(order),
    }
    let value = intrinsics::atomic_load::<T>(place);
    fence_after(order);
    value
}

#[inline(always)]
pub fn store<T>(place: *mut T, value: T, order: Ordering) {
    match order {
        Acquire => panic!("there is no such thing as an acquire store"),
        AcqRel => panic!("there is no such thing as an acquire-release store"),
        _ if is_on_stack(place) => return place.write(value),
        _ => fence_before(order),
    }
    intrinsics::atomic_store(place, value)
}

/// Returns the old value. `plain` computes what the intrinsic `atomic` stores.
#[inline(always)]
pub fn update<T: Copy>(
    place: *mut T,
    operand: T,
    order: Ordering,
    atomic: impl FnOnce(*mut T, T) -> T,
    plain: impl FnOnce(T, T) -> T,
) -> T {
    if is_on_stack(place) {
        return place.replace(plain(*place, operand));
    }
    fence_before(order);
    let old = atomic(place, operand);
    fence_after(order);
    old
}

/// Returns the old value.
#[inline(always)]
pub fn compare_exchange<T: Copy + PartialEq>(
    place: *mut T,
    current: T,
    new: T,
    success: Ordering,
    failure: Ordering,
) -> T {
    let order = match (success, failure) {
        (_, Release) => panic!("there is no such thing as a release failure ordering"),
        (_, AcqRel) => panic!("there is no such thing as an acquire-release failure ordering"),
        (_, Relaxed) => success,
        (Relaxed | Acquire, Acquire) => Acquire,
        _ => SeqCst,
    };
    let atomic = |place, new| intrinsics::atomic_compare_exchange::<T>(place, current, new);
    update(place, new, order, atomic, |old, new| {
        if old == current { new } else { old }
    })
}

/// The part of `order` that applies to a read.
#[inline(always)]
pub fn of_read(order: Ordering) -> Ordering {
    match order {
        Release => Relaxed,
        AcqRel => Acquire,
        _ => order,
    }
}
