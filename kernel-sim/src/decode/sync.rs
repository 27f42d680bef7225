//! Fences, barriers and the operations of a whole warp.

use super::instruction::{Decoded, Decoder};
use crate::number::Type;
use crate::program::{
    Barrier, BarrierKind, Collective, CollectiveKind, Op, Reduction, Shuffle, Source, Special,
    Tally,
};

impl Decoder<'_, '_, '_, '_> {
    pub fn fence(&mut self) -> Decoded {
        self.exactly::<0>()?;
        self.one_of(&["sc", "acq_rel", "acquire", "release"]);
        self.scope().ok_or("expected a scope")?;
        self.emit(Op::Fence)
    }

    pub fn barrier(&mut self) -> Decoded {
        if self.flag("warp") {
            self.required(&[("sync", ())])?;
            let [members] = self.exactly()?;
            let (members, sink) = (self.source(members, Type::B32)?, self.outer.sink);
            let (kind, sources) = (CollectiveKind::Sync, [Source::ZERO; 3]);
            return self.emit(Op::Collective(Collective {
                kind,
                members,
                sources,
                dest: sink,
                predicate: sink,
            }));
        }
        self.flag("cta");
        let aligned = self.flag("aligned") || self.opcode == "bar";
        let reduces = self.flag("red");
        let (kind, operands) = match self.operands {
            [dest, operands @ .., predicate] if reduces => {
                let tally = self.required(&[
                    ("popc", Tally::Count),
                    ("and", Tally::All),
                    ("or", Tally::Any),
                ])?;
                let ty = self.ty()?;
                let (dest, predicate) = (
                    self.dest(dest, ty)?,
                    self.source(predicate, Type::PREDICATE)?,
                );
                (
                    BarrierKind::Reduce {
                        tally,
                        dest,
                        predicate,
                    },
                    operands,
                )
            }
            operands => (
                self.required(&[("sync", BarrierKind::Sync), ("arrive", BarrierKind::Arrive)])?,
                operands,
            ),
        };
        let (number, threads) = match operands {
            [number] => (number, None),
            [number, threads] => (number, Some(self.source(threads, Type::B32)?)),
            _ => return Err("expected a barrier's number, and perhaps a count of threads".into()),
        };
        let number = self.source(number, Type::B32)?;
        self.emit(Op::Barrier(Barrier {
            number,
            threads,
            aligned,
            kind,
        }))
    }

    pub fn collective(&mut self) -> Decoded {
        const B32: Type = Type::B32;
        self.required(&[("sync", ())])?;
        let ty = self.ty_where(|ty| ty.format().is_none())?;
        let opcode = self.opcode;
        let (kind, result, types): (_, _, &[Type]) = match opcode {
            "shfl" => {
                let shuffle = self.required(&[
                    ("up", Shuffle::Up),
                    ("down", Shuffle::Down),
                    ("bfly", Shuffle::Butterfly),
                    ("idx", Shuffle::Index),
                ])?;
                (CollectiveKind::Shuffle(shuffle), B32, &[B32; 4])
            }
            "vote" if self.flag("ballot") => (CollectiveKind::Ballot, B32, &[Type::PREDICATE, B32]),
            "vote" => {
                let tally = self.required(&[
                    ("all", Tally::All),
                    ("any", Tally::Any),
                    ("uni", Tally::Uniform),
                ])?;
                (
                    CollectiveKind::Vote(tally),
                    Type::PREDICATE,
                    &[Type::PREDICATE, B32],
                )
            }
            "match" => {
                let kinds = [
                    ("any", CollectiveKind::MatchAny),
                    ("all", CollectiveKind::MatchAll),
                ];
                (self.required(&kinds)?, B32, &[ty, B32])
            }
            _ => (
                CollectiveKind::Reduce(self.required(&Reduction::NAMES)?, ty),
                B32,
                &[B32; 2],
            ),
        };
        let mut sources = self.sources(types)?;
        let members = sources.remove(types.len() - 1);
        let sources = std::array::from_fn(|i| sources.get(i).copied().unwrap_or(Source::ZERO));
        let (dest, predicate) = self.dest_pair(&self.operands[0], result)?;
        let predicate = predicate.unwrap_or(self.outer.sink);
        self.emit(Op::Collective(Collective {
            kind,
            members,
            sources,
            dest,
            predicate,
        }))
    }

    pub fn active_mask(&mut self) -> Decoded {
        let ty = self.ty_where(|ty| ty == Type::B32)?;
        let (dest, _) = self.signature(ty, &[])?;
        self.emit(Op::Special {
            dest,
            which: Special::ActiveMask,
        })
    }
}
