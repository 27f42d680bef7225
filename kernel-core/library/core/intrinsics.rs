//! The operations that the compiler implements. Their signedness and width come from `T`.

// Integers.
#[intrinsic]
pub fn wrapping_add<T>(a: T, b: T) -> T;
#[intrinsic]
pub fn wrapping_sub<T>(a: T, b: T) -> T;
#[intrinsic]
pub fn wrapping_mul<T>(a: T, b: T) -> T;
#[intrinsic]
pub fn add_overflows<T>(a: T, b: T) -> bool;
#[intrinsic]
pub fn sub_overflows<T>(a: T, b: T) -> bool;
#[intrinsic]
pub fn mul_overflows<T>(a: T, b: T) -> bool;
#[intrinsic]
pub fn unchecked_div<T>(a: T, b: T) -> T;
#[intrinsic]
pub fn unchecked_rem<T>(a: T, b: T) -> T;
#[intrinsic]
pub fn unchecked_shl<T>(a: T, by: u32) -> T;
#[intrinsic]
pub fn unchecked_shr<T>(a: T, by: u32) -> T;
#[intrinsic]
pub fn count_ones<T>(a: T) -> u32;
#[intrinsic]
pub fn leading_zeros<T>(a: T) -> u32;
#[intrinsic]
pub fn trailing_zeros<T>(a: T) -> u32;
#[intrinsic]
pub fn swap_bytes<T>(a: T) -> T;
#[intrinsic]
pub fn reverse_bits<T>(a: T) -> T;
#[intrinsic]
pub fn overflow_checks() -> bool;

// Integers and floats. A NaN is skipped.
#[intrinsic]
pub fn min<T>(a: T, b: T) -> T;
#[intrinsic]
pub fn max<T>(a: T, b: T) -> T;

// Floats.
#[intrinsic]
pub fn abs<T>(a: T) -> T;
#[intrinsic]
pub fn sqrt<T>(a: T) -> T;
#[intrinsic]
pub fn floor<T>(a: T) -> T;
#[intrinsic]
pub fn ceil<T>(a: T) -> T;
#[intrinsic]
pub fn trunc<T>(a: T) -> T;
#[intrinsic]
pub fn round_ties_even<T>(a: T) -> T;
#[intrinsic]
pub fn copysign<T>(magnitude: T, sign: T) -> T;
#[intrinsic]
pub fn mul_add<T>(a: T, b: T, c: T) -> T;
#[intrinsic]
pub fn fast_math() -> bool;
// As `/` and `sqrt` under `fast_math`.
#[intrinsic]
pub fn approximate_div<T>(a: T, b: T) -> T;
#[intrinsic]
pub fn approximate_sqrt<T>(a: T) -> T;

// A GPU's approximate instructions. No other target has them.
#[intrinsic]
pub fn estimate_exp2(a: f32) -> f32;
#[intrinsic]
pub fn estimate_log2(a: f32) -> f32;
#[intrinsic]
pub fn estimate_sin(a: f32) -> f32;
#[intrinsic]
pub fn estimate_cos(a: f32) -> f32;
#[intrinsic]
pub fn estimate_recip(a: f32) -> f32;
#[intrinsic]
pub fn estimate_rsqrt<T>(a: T) -> T;

/// Asks for the innermost loop around the call to be unrolled by a constant factor, or fully if that is zero.
#[intrinsic]
pub fn unroll(factor: usize);

// Types.
#[intrinsic]
pub fn size_of<T>() -> usize;
#[intrinsic]
pub fn align_of<T>() -> usize;
#[intrinsic]
pub fn size_of_val<T: ?Sized>(value: *const T) -> usize;
#[intrinsic]
pub fn align_of_val<T: ?Sized>(value: *const T) -> usize;
#[intrinsic]
pub fn needs_drop<T: ?Sized>() -> bool;
#[intrinsic]
pub fn type_id<T: ?Sized>() -> u64;
#[intrinsic]
pub fn type_name<T: ?Sized>() -> &'static str;
/// Whether the discriminant of `T` has the type `Int`.
#[intrinsic]
pub fn has_discriminant_type<T, Int>() -> bool;
#[intrinsic]
pub fn is_bits<T: ?Sized>() -> bool;
#[intrinsic]
pub fn is_inline<T: ?Sized>() -> bool;

// Whether `T` implements a trait that the host specialises on.
#[intrinsic]
pub fn is_copy<T>() -> bool;
#[intrinsic]
pub fn is_fused_iterator<T>() -> bool;
#[intrinsic]
pub fn is_trivial_clone<T>() -> bool;

// Values and memory.
#[intrinsic]
pub fn transmute<A, B>(value: A) -> B;
#[intrinsic]
pub fn uninit<T>() -> T;
#[intrinsic]
pub fn zeroed<T>() -> T;
#[intrinsic]
pub fn forget<T>(value: T);
#[intrinsic]
pub fn discriminant<T>(value: &T) -> i128;
#[intrinsic]
pub fn unreachable() -> !;
#[intrinsic]
pub fn drop_in_place<T: ?Sized>(place: *mut T);
#[intrinsic]
pub fn read<T>(from: *const T) -> T;
#[intrinsic]
pub fn read_unaligned<T>(from: *const T) -> T;
#[intrinsic]
pub fn write<T>(to: *mut T, value: T);
#[intrinsic]
pub fn write_unaligned<T>(to: *mut T, value: T);
#[intrinsic]
pub fn offset<T>(base: *const T, count: isize) -> *mut T;
#[intrinsic]
pub fn wrapping_offset<T>(base: *const T, count: isize) -> *mut T;
/// The two ranges may overlap.
#[intrinsic]
pub fn copy<T>(from: *const T, to: *mut T, count: usize);
#[intrinsic]
pub fn slice_len<T>(slice: *const [T]) -> usize;
#[intrinsic]
pub fn slice_from_parts<T>(start: *const T, len: usize) -> *mut [T];

// The target, and a thread's position in its launch.
#[intrinsic]
pub fn is_device() -> bool;
#[intrinsic]
pub fn arch() -> u32;
// The compiler's `ir::Capability` says what each of these means.
#[intrinsic]
pub fn has_hardware_warps() -> bool;
#[intrinsic]
pub fn has_address_spaces() -> bool;
#[intrinsic]
pub fn has_approximate_math() -> bool;
#[intrinsic]
pub fn has_commutative_floats() -> bool;
#[intrinsic]
pub fn output_memory() -> *mut u8;
#[intrinsic]
pub fn scratch_memory() -> *mut u8;
#[intrinsic]
pub fn thread_idx<const AXIS: usize>() -> usize;
#[intrinsic]
pub fn block_idx<const AXIS: usize>() -> usize;
#[intrinsic]
pub fn block_dim<const AXIS: usize>() -> usize;
#[intrinsic]
pub fn grid_dim<const AXIS: usize>() -> usize;
#[intrinsic]
pub fn global_idx<const AXIS: usize>() -> usize;
#[intrinsic]
pub fn global_dim<const AXIS: usize>() -> usize;
#[intrinsic]
pub fn index() -> usize;
#[intrinsic]
pub fn thread_count() -> usize;
#[intrinsic]
pub fn lane() -> usize;
#[intrinsic]
pub fn dynamic_shared_bytes() -> usize;

// Cooperation. A shuffle's `lane` is at most the warp's width, and a source outside the warp gives the thread's own value.
#[intrinsic]
pub fn sync_threads();
#[intrinsic]
pub fn sync_warp();
#[intrinsic]
pub fn fence();
#[intrinsic]
pub fn shuffle(value: u32, lane: u32) -> u32;
#[intrinsic]
pub fn shuffle_up(value: u32, lane: u32) -> u32;
#[intrinsic]
pub fn shuffle_down(value: u32, lane: u32) -> u32;
#[intrinsic]
pub fn shuffle_xor(value: u32, lane: u32) -> u32;
#[intrinsic]
pub fn ballot(vote: bool) -> u32;

// Only some targets have these, so each call goes behind a test of the capability, or of `has_ptx()`.
#[intrinsic]
pub fn is_whole_warp() -> bool;
#[intrinsic]
pub fn in_global_memory<T>(address: *const T) -> bool;
#[intrinsic]
pub fn in_shared_memory<T>(address: *const T) -> bool;
/// What `ptx!` expands to. The texts are literals, and each type is a tuple.
#[intrinsic]
pub fn inline_ptx<C, I, O>(
    template: &str,
    operands: &str,
    options: &str,
    constants: C,
    inputs: I,
) -> O;

// Memory that other threads may write. Updates return the old value.
#[intrinsic]
pub fn racy_read<T>(from: *const T) -> T;
#[intrinsic]
pub fn racy_write<T>(to: *mut T, value: T);
#[intrinsic]
pub fn atomic_load<T>(from: *const T) -> T;
#[intrinsic]
pub fn atomic_store<T>(to: *mut T, value: T);
#[intrinsic]
pub fn atomic_add<T>(place: *mut T, value: T) -> T;
#[intrinsic]
pub fn atomic_min<T>(place: *mut T, value: T) -> T;
#[intrinsic]
pub fn atomic_max<T>(place: *mut T, value: T) -> T;
#[intrinsic]
pub fn atomic_and<T>(place: *mut T, value: T) -> T;
#[intrinsic]
pub fn atomic_or<T>(place: *mut T, value: T) -> T;
#[intrinsic]
pub fn atomic_xor<T>(place: *mut T, value: T) -> T;
#[intrinsic]
pub fn atomic_swap<T>(place: *mut T, value: T) -> T;
#[intrinsic]
pub fn atomic_compare_exchange<T>(place: *mut T, expected: T, new: T) -> T;
