//! The `Error` trait, and the messages of the errors that need nothing else to be formatted.

use crate::any::TypeId;
use crate::char::CharErrorKind;
use crate::fmt::{self, Debug, Display, Formatter};
use crate::num::{FloatErrorKind, IntErrorKind};
use crate::slice::GetDisjointMutError;

pub trait Error: Debug + Display {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        None
    }

    fn description(&self) -> &str {
        "description() is deprecated; use Display"
    }

    fn cause(&self) -> Option<&dyn Error> {
        self.source()
    }

    fn __type_id(&self) -> TypeId {
        TypeId::of::<Self>()
    }
}

impl<E: Error + ?Sized> Error for &E {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        E::source(&**self)
    }

    fn cause(&self) -> Option<&dyn Error> {
        E::cause(&**self)
    }
}

#[each(T in [dyn Error, dyn Error + Send, dyn Error + Send + Sync])]
impl T {
    pub fn is<E: Error>(&self) -> bool {
        self.__type_id() == TypeId::of::<E>()
    }
    pub fn downcast_ref<E: Error>(&self) -> Option<&E> {
        if self.is::<E>() {
            Some(&*(self as *const Self as *const E))
        } else {
            None
        }
    }
    pub fn downcast_mut<E: Error>(&mut self) -> Option<&mut E> {
        if self.is::<E>() {
            Some(&mut *(self as *mut Self as *mut E))
        } else {
            None
        }
    }
}

macro_rules! messages {
    (|$error:ident| $($Type:ty => $message:expr,)*) => {$(
        impl Display for $Type {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                let $error = self;
                f.pad($message)
            }
        }
        impl Error for $Type {}
    )*};
}

#[wanted_by(Display, Error)]
messages! {
    |error|
    crate::array::TryFromSliceError => "could not convert slice to array",
    crate::cell::BorrowError => "RefCell already mutably borrowed",
    crate::cell::BorrowMutError => "RefCell already borrowed",
    crate::char::CharTryFromError => "converted integer out of range for `char`",
    crate::char::ParseCharError => match error.kind {
        CharErrorKind::EmptyString => "cannot parse char from empty string",
        CharErrorKind::TooManyChars => "too many characters in string",
    },
    crate::char::TryFromCharError => "unicode code point out of range",
    crate::convert::Infallible => match *error {},
    fmt::Error => "an error occurred when formatting an argument",
    crate::num::ParseFloatError => match error.kind {
        FloatErrorKind::Empty => "cannot parse float from empty string",
        FloatErrorKind::Invalid => "invalid float literal",
    },
    crate::num::ParseIntError => match error.kind {
        IntErrorKind::Empty => "cannot parse integer from empty string",
        IntErrorKind::InvalidDigit => "invalid digit found in string",
        IntErrorKind::PosOverflow => "number too large to fit in target type",
        IntErrorKind::NegOverflow => "number too small to fit in target type",
        IntErrorKind::Zero => "number would be zero for non-zero type",
    },
    crate::num::TryFromIntError => "out of range integral type conversion attempted",
    GetDisjointMutError => match error {
        GetDisjointMutError::IndexOutOfBounds => "an index is out of bounds",
        GetDisjointMutError::OverlappingIndices => "there were overlapping indices",
    },
    crate::str::ParseBoolError => "provided string was not `true` or `false`",
    crate::time::TryFromFloatSecsError => error.text(),
}
