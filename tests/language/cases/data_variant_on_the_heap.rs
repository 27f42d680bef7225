//! An enum's other variants can be used when one of them would hold heap memory.

#[derive(Clone, PartialEq)]
enum Problem {
    Small(u8),
    #[allow(dead_code)]
    Described(u8, String),
    Large,
}

fn check(x: u64) -> Result<u64, Problem> {
    match x % 4 {
        0 => Err(Problem::Small(x as u8)),
        1 => Err(Problem::Large),
        _ => Ok(x / 3),
    }
}

pub fn case(x: u64) -> u64 {
    let (result, nothing) = (check(x), None::<Box<u64>>);
    let is_large = result.clone() == Err(Problem::Large);
    let value = match result {
        Ok(value) => value,
        Err(Problem::Small(n)) => u64::from(n),
        Err(Problem::Large) => 5,
        Err(Problem::Described(_, text)) => text.len() as u64,
    };
    value ^ u64::from(is_large) << 8 ^ nothing.map_or(3, |_| 4)
}
