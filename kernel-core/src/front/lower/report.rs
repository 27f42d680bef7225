//! Where a finished message goes: into a panic, or to the launch's output.

use super::emit::Lowered;
use super::function::Builder;
use crate::abi::{
    PANIC_TEXT_BYTES, TAG_CONTINUED, TAG_STDERR, TAG_STDOUT, TAG_TEXT, recorded_size,
};
use crate::front::hir::Stream;
use crate::ir::{
    Access, BinaryOp, Cast, Comparison, Message, MessageArg, MessageId, Op, Operand, Sign, Type,
};

/// What a record of output holds.
#[derive(Clone, Copy)]
pub(super) enum Record {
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

    /// Ends the thread. `name` is the kind of failure, for the hooks.
    pub(super) fn panic(&mut self, name: &str, message: Message, args: Vec<Operand>) {
        // A hook that cannot be compiled has left its problem in the code.
        let _ = self.report_exception(name, &message.template);
        let (message, location) = (self.message_id(message), self.location());
        self.perform(Op::Panic {
            message,
            location,
            args,
        });
    }

    fn record(&mut self, record: Operand, offset: u64, value: Operand) {
        let address = self.offset(record, Operand::usize(offset), 1);
        self.perform(Op::Store {
            address,
            value,
            align: 8,
            access: Access::Plain,
        });
    }

    /// The second word of a record of output.
    pub(super) fn record_tag(&mut self, stream: Stream, record: Record) -> Lowered<Operand> {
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
        let with_thread = self.program.runtime("hooks::with_thread");
        Ok(self.call(with_thread, &[], vec![tag.into()])?.scalar())
    }

    pub(super) fn print(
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
        let record = self
            .call(
                self.program.runtime("hooks::begin_print"),
                &[],
                header.map(Into::into).into(),
            )?
            .scalar();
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
                        let to = this.offset(record, Operand::usize(offset + 8), 1);
                        this.perform(Op::Copy {
                            to,
                            from,
                            size,
                            align: 1,
                        });
                    }
                    (MessageArg::Bool, _) => {
                        let byte = this.compute(
                            Op::Cast(Cast::Extend(Sign::Unsigned), operands[0]),
                            Type::I8,
                        );
                        this.record(record, offset, byte);
                    }
                    _ => this.record(record, offset, operands[0]),
                }
                (operands, offset) = (
                    &operands[1 + usize::from(arg == MessageArg::Str)..],
                    offset + recorded_size(arg),
                );
            }
        });
        Ok(())
    }
}
