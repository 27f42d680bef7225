//! SHA-256's message schedule and compression rounds, over generated constants.

fn schedule(x: u64) -> [u32; 24] {
    let mut w = [0; 24];
    [w[0], w[1], w[2]] = [(x >> 32) as u32, x as u32, 1 << 31];
    w[15] = 64;
    for i in 16..w.len() {
        let sigma = |v: u32, [a, b, c]: [u32; 3]| v.rotate_right(a) ^ v.rotate_right(b) ^ v >> c;
        let terms = [
            w[i - 16],
            sigma(w[i - 15], [7, 18, 3]),
            w[i - 7],
            sigma(w[i - 2], [17, 19, 10]),
        ];
        w[i] = terms.into_iter().fold(0, u32::wrapping_add);
    }
    w
}

pub fn case(x: u64) -> u64 {
    use core::num::Wrapping as W;
    let mut state = [2u8, 3, 5, 7, 11, 13, 17, 19]
        .map(|p| W((f64::from(p).sqrt().fract() * 4294967296.) as u32));
    for (w, k) in schedule(x)
        .into_iter()
        .zip((0x428a_2f98u32..).step_by(0x0123_4567))
    {
        let [a, b, c, _, e, f, g, h] = state;
        let spin = |v: W<u32>, by: &[u32]| W(by.iter().fold(0, |s, &n| s ^ v.0.rotate_right(n)));
        let t = h + spin(e, &[6, 11, 25]) + (e & f ^ !e & g) + W(k) + W(w);
        state.rotate_right(1);
        state[4] += t;
        state[0] = t + spin(a, &[2, 13, 22]) + (a & b ^ a & c ^ b & c);
    }
    (state[0].0 as u64) << 32 | state.iter().sum::<W<u32>>().0 as u64
}
