//! Checks a launch's results, against an oracle on the host or against another implementation's results.

use anyhow::{Context, Result, bail, ensure};

/// One buffer's 32-bit words, before and after a launch.
pub struct Contents {
    pub before: Vec<u32>,
    pub after: Vec<u32>,
}

impl Contents {
    pub fn new(before: &[u8], after: &[u8]) -> Contents {
        let [before, after] = [before, after].map(|bytes| words(bytes).collect());
        Contents { before, after }
    }

    /// The `f32`s that it held before the launch.
    pub fn input(&self) -> Vec<f64> {
        floats(&self.before)
    }

    /// The `f32`s that it holds after the launch.
    pub fn result(&self) -> Vec<f64> {
        floats(&self.after)
    }
}

fn floats(words: &[u32]) -> Vec<f64> {
    Vec::from_iter(words.iter().map(|&bits| f32::from_bits(bits).into()))
}

/// An oracle, which is given the workload's buffers in order, and panics if the result is wrong.
pub type Verify = Box<dyn Fn(&[Contents])>;

/// Boxes an oracle that takes its `N` buffers as an array.
pub fn verify<const N: usize>(verify: impl Fn(&[Contents; N]) + 'static) -> Verify {
    Box::new(move |buffers| verify(buffers.as_array().expect("the oracle names every buffer")))
}

/// The place that is `step` on from `i`, along an axis that wraps around after `len`.
pub fn periodic(i: usize, step: isize, len: usize) -> usize {
    (i as isize + step).rem_euclid(len as isize) as usize
}

/// Panics on a NaN, or on any error above `tolerance` times the largest magnitude in `want`.
#[track_caller]
pub fn assert_close(got: &[f64], want: impl IntoIterator<Item = f64>, tolerance: f64) {
    let want = Vec::from_iter(want);
    assert_eq!(got.len(), want.len());
    let limit = tolerance * want.iter().fold(0.0, |most, x| x.abs().max(most));
    for (i, (got, want)) in got.iter().zip(want).enumerate() {
        assert!(
            (got - want).abs() <= limit,
            "element {i}: {got}, not {want}"
        );
    }
}

/// How close two implementations' results must be. They fuse different multiply-adds, and each has its own `exp`.
#[derive(Clone, Copy)]
pub enum Agreement {
    Exact,
    /// They are `f32`s, and differ by at most this fraction of the largest one.
    Within(f32),
    /// The same for `f64`s.
    WithinF64(f64),
    /// No more than this fraction of the 32-bit words differ.
    AllBut(f32),
}

impl Agreement {
    /// Compares the written buffers of two runs.
    pub fn check(self, ours: &[Vec<u8>], theirs: &[Vec<u8>]) -> Result<()> {
        for (buffer, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
            if ours == theirs {
                continue;
            }
            match self {
                Agreement::Exact => bail!("output {buffer} differs"),
                Agreement::Within(fraction) => {
                    check_within(fraction.into(), ours, theirs, |bytes| {
                        f32::from_ne_bytes(bytes).into()
                    })
                    .with_context(|| format!("output {buffer} differs"))?
                }
                Agreement::WithinF64(fraction) => {
                    check_within(fraction, ours, theirs, f64::from_ne_bytes)
                        .with_context(|| format!("output {buffer} differs"))?
                }
                Agreement::AllBut(fraction) => {
                    let pairs = words(ours).zip(words(theirs));
                    let differing = pairs.filter(|(ours, theirs)| ours != theirs).count();
                    ensure!(
                        differing as f32 <= fraction * (ours.len() / 4) as f32,
                        "{differing} elements of output {buffer} differ"
                    );
                }
            }
        }
        Ok(())
    }
}

/// Compares two buffers of floats that have `N` bytes each.
fn check_within<const N: usize>(
    fraction: f64,
    ours: &[u8],
    theirs: &[u8],
    read: impl Fn([u8; N]) -> f64,
) -> Result<()> {
    let [ours, theirs] =
        [ours, theirs].map(|bytes| bytes.as_chunks().0.iter().map(|&float| read(float)));
    let limit = fraction * theirs.clone().map(f64::abs).fold(0.0, f64::max);
    for (i, (ours, theirs)) in ours.zip(theirs).enumerate() {
        ensure!(
            (ours - theirs).abs() <= limit,
            "element {i}: ours is {ours}, theirs {theirs}"
        );
    }
    Ok(())
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|word| u32::from_ne_bytes(*word))
}
