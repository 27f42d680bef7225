//! `Error`: chains of sources, and downcasts.

use std::error::Error;
use std::fmt;
use std::num::TryFromIntError;

#[derive(Debug)]
enum Failure {
    Odd,
    Large(TryFromIntError),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("failure")
    }
}

impl Error for Failure {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self {
            Failure::Odd => None,
            Failure::Large(cause) => Some(cause),
        }
    }
}

pub fn case(x: u64) -> u64 {
    let failure = match u8::try_from(x) {
        Ok(small) if small % 2 == 0 => return x,
        Ok(_) => Failure::Odd,
        Err(cause) => Failure::Large(cause),
    };
    let chain = std::iter::successors(Some(&failure as &dyn Error), |&error| error.source());
    chain.fold(x, |h, error| {
        let is_odd = matches!(error.downcast_ref(), Some(Failure::Odd));
        h.rotate_left(9) ^ u64::from(is_odd) ^ u64::from(error.is::<TryFromIntError>()) << 1
    })
}
