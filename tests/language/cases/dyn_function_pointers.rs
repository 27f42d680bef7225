//! Functions, methods, constructors and closures coerce to pointers, alone and where branches meet.

struct Meters(u64);

fn shift<const N: u32>(x: u64) -> u64 {
    x >> N
}
unsafe fn flip(x: u64) -> u64 {
    !x
}
extern "C" fn foreign(x: u64) -> u64 {
    x ^ 0xff
}
fn pick(x: u64) -> fn(u64) -> u64 {
    match x % 3 {
        0 => shift::<4>,
        1 => |x| x.rotate_left(7),
        _ => u64::swap_bytes,
    }
}

pub fn case(x: u64) -> u64 {
    let table = [shift::<1>, shift::<2>, u64::isqrt, |x| x / 3];
    let mixed = if x & 4 == 0 { pick(x) } else { shift::<5> };
    let closures = match x & 8 {
        0 => |x: u64| x ^ 1,
        _ => |x: u64| x ^ 2,
    };
    let risky: [unsafe fn(u64) -> u64; 2] = [flip, mixed];
    let (c, make): (extern "C" fn(u64) -> u64, fn(u64) -> Meters) = (foreign, Meters);
    let wrap = Some as fn(_) -> Option<_>;
    let optional: Option<fn(u64) -> u64> = if x & 16 == 0 { Some(shift::<6>) } else { None };
    let mut current = pick(x >> 1);
    let early = current({
        current = shift::<7>;
        x
    });
    // SAFETY: neither has a precondition.
    let hash = unsafe { risky[x as usize % 2](table[x as usize % 4](x)) };
    let hash = wrap(hash).map(closures).map_or(0, current) ^ make(c(early)).0;
    let facts = [
        std::ptr::fn_addr_eq(table[0], table[x as usize % 4]),
        flip as *const () as usize != 0 && mixed as usize != 0,
        size_of::<Option<fn()>>() == 8 && size_of::<Option<Option<fn()>>>() == 16,
    ];
    let hash = optional.map_or(hash, |f| f(hash));
    (facts.iter()).fold(hash, |hash, &fact| hash.rotate_left(1) ^ u64::from(fact))
}
