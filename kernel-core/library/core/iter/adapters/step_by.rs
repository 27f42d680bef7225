//! `StepBy`.

#[derive(Clone)]
pub struct StepBy<I> {
    iter: I,
    step: usize,
    /// How many items stand before the next one: none at first, and none ever if `I` strides.
    gap: usize,
}

impl<I: Iterator> StepBy<I> {
    pub(crate) fn new(iter: I, step: usize) -> Self {
        assert!(step != 0, "assertion failed: step != 0");
        StepBy { iter, step, gap: 0 }
    }

    /// How many items come out of `len`.
    fn kept(&self, len: usize) -> usize {
        len.saturating_sub(self.gap).div_ceil(self.step)
    }
}

impl<I: Iterator> Iterator for StepBy<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        if I::__STRIDES {
            return self.iter.__next_stride(self.step);
        }
        let gap = self.gap;
        self.gap = self.step.wrapping_sub(1);
        self.iter.nth(gap)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let (lower, upper) = self.iter.size_hint();
        (self.kept(lower), upper.map(|upper: usize| self.kept(upper)))
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        let mut skipped = (n as u128)
            .wrapping_mul(self.step as u128)
            .wrapping_add(self.gap as u128);
        while skipped > usize::MAX as u128 {
            self.iter.nth(usize::MAX)?;
            skipped = skipped.wrapping_sub(1u128 << 64u32);
        }
        if I::__STRIDES {
            self.iter.__advance(skipped as usize);
            return self.next();
        }
        self.gap = self.step.wrapping_sub(1);
        self.iter.nth(skipped as usize)
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for StepBy<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.nth_back(0)
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        let over = self.iter.len() % self.step;
        let after_last = if self.gap != 0 {
            over
        } else if over == 0 {
            self.step.wrapping_sub(1)
        } else {
            over.wrapping_sub(1)
        };
        self.iter
            .nth_back(n.saturating_mul(self.step).saturating_add(after_last))
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for StepBy<I> {}
