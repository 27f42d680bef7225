//! The IR as text, for dumps and tests.
//!
//! ```text
//! kernel @main(scalar i64, bytes 12 align 4, buffer partitioned align 4)
//! global @table = constant align 4 [01 00 00 00]   ; or `shared 64`, `dynamic_shared`
//! global @slice = constant align 8 [00 00 00 00 00 00 00 00] [0: @table]
//! message !range = "{0} is too big" (u i64)        ; bool, char, s T, u T, float T, str
//! problem ?heap = device "it allocates" "help text"
//!
//! fn @main(%n: i64, %bytes: ptr, %out: ptr) {
//!   slot $local size 8 align 8
//!   %sum: f32 = block 'done {
//!     loop 'next(%i = 0, %acc = 0.0f32) {
//!       %more = lt.u %i, %n
//!       if %more {} else { break 'done(%acc) }
//!       %at = offset %bytes, %i, 4                 ; or `offset.wrapping`
//!       %x: f32 = load %at                         ; then maybe `racy` or `atomic`, and `align 1`
//!       %y = call @twice(%x)
//!       %more_acc = fadd %acc, %y                  ; or `fadd.fusable`, `fadd.approx`
//!       %wraps = overflows.add.u %i, 1
//!       if %wraps { panic !range(%i) at here }
//!       %j = add %i, 1
//!       continue 'next(%j, %more_acc)
//!     }
//!   }
//!   %t = index                                     ; or `thread_idx.x`, `lane`, ..
//!   %mine = offset %out, %t, 4
//!   store %mine, %sum
//!   return
//! }
//!
//! fn @twice(%x: f32) -> (f32) inline never {       ; `library` marks device library code
//!   %y = fmul %x, 2.0
//!   return(%y)
//! }
//! ```
//!
//! A result needs a type only where the operation leaves it open. A number without a suffix takes
//! the type of the other operand, or else `i64` or `f32`. Other operands are `true`, `0ptr`,
//! `0x7fc00000_f32` (bits), `undef.i32`, `$slot`, `@global`, and the locations `here` and `#12.5`.
//! Each parsed instruction is located at its own line of the file `test.ir`.

mod names;
mod parse;
mod parse_inst;
mod print;
mod tokens;

pub use parse::parse;
pub use print::print_function;
pub use tokens::ParseError;
