//! Repeatable pseudo-random inputs. The recorded counts depend on these exact sequences.

fn states(mut state: u64) -> impl Iterator<Item = u64> {
    std::iter::repeat_with(move || {
        state = (state ^ (state >> 29) ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        state
    })
}

/// `n` numbers between `low` and `high`.
pub fn random(seed: u64, n: usize, low: f32, high: f32) -> Vec<f32> {
    let fractions = states(seed).map(|state| ((state >> 41) as f32 + 0.5) / (1 << 23) as f32);
    fractions.map(|x| low + (high - low) * x).take(n).collect()
}

/// `n` words.
pub fn random_words(seed: u64, n: usize) -> Vec<u32> {
    let words = states(seed).map(|state| (state >> 32) as u32);
    words.take(n).collect()
}

/// `n` whole numbers below `limit`.
pub fn random_below(seed: u64, n: usize, limit: u32) -> Vec<u32> {
    let scale = |word: u32| ((u64::from(word) * u64::from(limit)) >> 32) as u32;
    random_words(seed, n).into_iter().map(scale).collect()
}
