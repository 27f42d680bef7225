//! Statics refer to themselves and to each other, and may read those that refer to them.

struct State {
    output: u64,
    next: [&'static State; 2],
}

static START: State = State {
    output: 3,
    next: [&START, &ODD],
};
static ODD: State = State {
    output: START.output * 5,
    next: [&RING[0], &START],
};
static RING: [State; 2] = [
    State {
        output: 7,
        next: [&RING[1], &ODD],
    },
    State {
        output: 11,
        next: [&RING[0], &START],
    },
];
const HOME: &State = &START;

struct Link(u64, Option<&'static Link>);
static LOOP: Link = Link(13, Some(&Link(17, Some(&LOOP))));

pub fn case(x: u64) -> u64 {
    let (mut state, mut link, mut hash) = (HOME, &LOOP, 0u64);
    for bit in 0..12 {
        state = state.next[(x >> bit & 1) as usize];
        if std::ptr::eq(state, &START) {
            link = link.1.unwrap_or(link);
        }
        hash = hash.rotate_left(5) ^ state.output ^ link.0 << 8;
    }
    hash
}
