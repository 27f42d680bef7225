//! Patterns in parameters, `for` heads and closures, with `ref` and `&mut`.

struct Span {
    from: u8,
    to: (u8, u8),
}

fn length(
    &Span {
        from,
        to: (high, _),
    }: &Span,
    [.., scale]: [u64; 3],
    (): (),
) -> u64 {
    high.abs_diff(from) as u64 * scale
}

fn bump(Span { from, to: (_, low) }: &mut Span, &&by: &&u8) {
    (*from, *low) = (low.wrapping_add(by), *from);
}

pub fn case(x: u64) -> u64 {
    let [a, b, c, d, ref rest @ ..] = x.to_le_bytes();
    let mut spans = [
        Span {
            from: a,
            to: (b, c),
        },
        Span {
            from: d,
            to: (rest[0], rest[3]),
        },
    ];
    let mut h = 0;
    for (i, span) in (1..).zip(&mut spans) {
        bump(span, &&i);
        let &mut Span {
            ref mut to,
            mut from,
        } = span;
        from ^= 1;
        to.0 ^= from;
        h = h * 1000 + length(span, [1, 2, 3], ());
    }
    let pick =
        |&[Span { to: (p, _), .. }, Span { from: q, .. }]: &[Span; 2]| p as u64 * 256 + q as u64;
    h << 16 | pick(&spans)
}
