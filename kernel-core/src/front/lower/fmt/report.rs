//! Emits a finished message, as a panic or as a record in the launch's output.

use crate::abi::{
    PANIC_TEXT_BYTES, TAG_CONTINUED, TAG_STDERR, TAG_STDOUT, TAG_TEXT, recorded_size,
};
use crate::front::hir::Stream;
use crate::front::lower::{Builder, Lowered};
use crate::ir::{
    Access, BinaryOp, Comparison, Message, MessageArg, MessageId, Op, Operand, Sign, Type,
};

/// What a record of output holds.
#[derive(Clone, Copy)]
pub enum Record {
    /// A message that ends its print.
    Last,
    /// A message that more of its print follows.
    Continued,
    /// Text that the device has formatted. More always follows.
    Text,
}

impl Builder<'_, '_> {
    fn message_id(&mut self, message: Message) -> MessageId {
        let module = &mut *self.module;
        *module
            .messages
            .entry(message)
            .or_insert_with_key(|message| module.module.messages.alloc(message.clone()))
    }

    /// Emits a panic, which ends the thread. `name` tells the hooks what kind of failure it is.
    pub fn panic(&mut self, name: &str, message: Message, args: Vec<Operand>) {
        // If a hook cannot be compiled, its error has been emitted already.
        let _ = self.report_exception(name, &message.template);
        let (message, location) = (self.message_id(message), self.location());
        self.perform(Op::Panic {
            message,
            location,
            args,
        });
    }

    /// Emits a panic whose message has no arguments.
    pub fn panic_with_text(&mut self, name: &str, template: String) {
        let args = Vec::new();
        self.panic(name, Message { template, args }, Vec::new());
    }

    /// Writes `value` at `offset` in a record of output.
    fn record(&mut self, record: Operand, offset: u64, value: Operand) {
        let address = self.byte_offset(record, offset);
        self.emit_store(address, value, 8, Access::Plain);
    }

    /// The second word of a record of output.
    pub fn record_tag(&mut self, stream: Stream, record: Record) -> Lowered<Operand> {
        let stream = if stream == Stream::Error {
            TAG_STDERR
        } else {
            TAG_STDOUT
        };
        let kind = match record {
            Record::Last => 0,
            Record::Continued => TAG_CONTINUED,
            Record::Text => TAG_CONTINUED | TAG_TEXT,
        };
        let tag = Operand::constant(Type::I32, (stream | kind).into());
        if !self.module.splits_prints {
            return Ok(tag);
        }
        let tag = self.call_runtime("lang::with_thread", vec![tag.into()])?;
        Ok(tag.scalar())
    }

    pub fn print(
        &mut self,
        stream: Stream,
        kind: Record,
        message: Message,
        operands: &[Operand],
    ) -> Lowered<()> {
        let args = message.args.clone();
        let id = self.message_id(message);
        self.module.printed.insert(id);
        let size = args.iter().map(|&arg| recorded_size(arg)).sum();
        let header = [
            Operand::constant(Type::I32, id.into_raw().into_u32().into()),
            self.record_tag(stream, kind)?,
            Operand::usize(size),
        ];
        let record = self.call_runtime("lang::begin_print", header.map(Into::into).into())?;
        let record = record.scalar();
        let has_room = self.compare(Comparison::NotEqual, record, Operand::Const(Type::Ptr, 0));
        self.when(has_room, |this| {
            let (mut operands, mut offset) = (operands, 0);
            for arg in args {
                match (arg, operands) {
                    (MessageArg::Str, &[from, length, ..]) => {
                        this.record(record, offset, length);
                        let size = this.binary(
                            BinaryOp::Min(Sign::Unsigned),
                            length,
                            Operand::usize(PANIC_TEXT_BYTES),
                        );
                        let to = this.byte_offset(record, offset + 8);
                        this.emit_copy(to, from, size, 1);
                    }
                    (MessageArg::Bool, _) => {
                        let byte = this.resize(operands[0], Sign::Unsigned, Type::I8);
                        this.record(record, offset, byte);
                    }
                    _ => this.record(record, offset, operands[0]),
                }
                operands = &operands[1 + usize::from(arg == MessageArg::Str)..];
                offset += recorded_size(arg);
            }
        });
        Ok(())
    }
}
