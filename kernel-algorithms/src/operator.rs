//! The traits of the operators that algorithms apply. An operator is passed to a kernel by value, so
//! one with fields needs a `repr`.

/// Computes an element of the output from an element of the input.
pub trait Map<T, U>: Copy + Send + 'static {
    /// Returns the output for `input`.
    fn map(&self, input: T) -> U;
}

/// Combines two adjacent values, or the totals of two adjacent ranges.
///
/// It should be associative, but it need not be commutative or have an identity. If it is only nearly
/// associative, as float addition is, the result is still the same on every device and in every run.
pub trait Combine<T>: Copy + Send + 'static {
    /// The total of `earlier` and then `later`.
    fn combine(&self, earlier: T, later: T) -> T;
}

/// Updates an element of the output from a tuple of the corresponding elements of the inputs.
pub trait Fuse<Output, Inputs>: Copy + Send + 'static {
    /// Updates `output`.
    fn fuse(&self, output: &mut Output, inputs: Inputs);
}
