//! Fills the panic record that [`crate::abi`] describes.

use std::mem::offset_of;

use crate::abi::{
    PANIC_ARGS_OFFSET, PANIC_RECORD_BYTES, PANIC_TEXT_BYTES, PanicHeader, recorded_size,
};
use crate::ir::{Message, MessageArg, MessageId, Type};
use crate::target::llvm::{AtomicScope, Builder, Val};

const MESSAGE_OFFSET: u64 = offset_of!(PanicHeader, message) as u64;
const LOCATION_OFFSET: u64 = offset_of!(PanicHeader, location) as u64;
const THREAD_OFFSET: u64 = offset_of!(PanicHeader, thread) as u64;

/// A panic of one thread.
pub struct Panic<'c> {
    pub message: MessageId,
    /// The location, then the message's arguments.
    pub values: Vec<Val<'c>>,
}

/// Writes to a panic record.
pub struct PanicRecord<'a, 'c> {
    pub b: &'a Builder<'c>,
    pub record: Val<'c>,
}

impl<'c> PanicRecord<'_, 'c> {
    /// Whether this thread is the first to panic, and so owns the record.
    pub fn claim(&self, scope: AtomicScope) -> Val<'c> {
        let b = self.b;
        b.is_zero(b.compare_exchange(self.record, b.i32(0), b.i32(1), scope))
    }

    /// Whether any thread has panicked.
    pub fn is_claimed(&self, scope: AtomicScope) -> Val<'c> {
        let state = self.b.load(self.b.ty(Type::I32), self.record, 4);
        self.b.make_atomic(scope);
        self.b.is_nonzero(state)
    }

    fn write(&self, offset: u64, value: Val<'c>, align: u64) {
        self.b
            .store(self.b.field(self.record, offset), value, align);
    }

    pub fn write_thread(&self, global_idx: [Val<'c>; 3]) {
        for (axis, index) in (0..).zip(global_idx) {
            self.write(THREAD_OFFSET + 8 * axis, index, 8);
        }
    }

    /// Arguments that do not fit the record are left out.
    pub fn write_message(&self, panic: &Panic<'c>, message: &Message) {
        let b = self.b;
        self.write(
            MESSAGE_OFFSET,
            b.i32(panic.message.into_raw().into_u32()),
            4,
        );
        self.write(LOCATION_OFFSET, panic.values[0], 4);
        let (mut values, mut offset) = (&panic.values[1..], PANIC_ARGS_OFFSET);
        for &arg in &message.args {
            let (size, count) = (recorded_size(arg), 1 + usize::from(arg == MessageArg::Str));
            if offset + size > PANIC_RECORD_BYTES {
                return;
            }
            let word = |bits| b.uresize(bits, b.int_ty(8 * size as u32));
            match arg {
                MessageArg::Str => {
                    self.write(offset, values[1], 8);
                    self.write_text(offset + 8, values[0], values[1]);
                }
                MessageArg::Float(ty) => {
                    self.write(
                        offset,
                        word(b.reinterpret(values[0], b.int_ty(ty.bits()))),
                        8,
                    );
                }
                _ => self.write(offset, word(values[0]), 8),
            }
            (values, offset) = (&values[count..], offset + size);
        }
    }

    fn write_text(&self, offset: u64, text: Val<'c>, length: Val<'c>) {
        let b = self.b;
        let kept = b.umin(length, b.i64(PANIC_TEXT_BYTES));
        b.copy(b.field(self.record, offset), text, kept, 1);
    }
}
