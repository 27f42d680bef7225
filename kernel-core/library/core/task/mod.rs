//! The results of polling, and the wakers that a future is polled with.

#[wanted_by(wake)]
mod wake;

use self::Poll::{Pending, Ready};
pub use self::wake::{Context, RawWaker, RawWakerVTable, Waker};
use crate::convert::Infallible;
use crate::ops::{ControlFlow, FromResidual, Try};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Poll<T> {
    Ready(T),
    Pending,
}

#[macro_export]
macro_rules! __ready {
    ($poll:expr) => {
        match $poll {
            $crate::task::Poll::Pending => return $crate::task::Poll::Pending,
            $crate::task::Poll::Ready(value) => value,
        }
    };
}

pub use crate::__ready as ready;

impl<T> Poll<T> {
    pub fn is_ready(&self) -> bool {
        matches!(self, Ready(_))
    }
    pub fn is_pending(&self) -> bool {
        !self.is_ready()
    }
    pub fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Poll<U> {
        match self {
            Ready(value) => Ready(f(value)),
            Pending => Pending,
        }
    }
}

impl<T, E> Poll<Result<T, E>> {
    pub fn map_ok<U, F: FnOnce(T) -> U>(self, f: F) -> Poll<Result<U, E>> {
        self.map(|result| result.map(f))
    }
    pub fn map_err<U, F: FnOnce(E) -> U>(self, f: F) -> Poll<Result<T, U>> {
        self.map(|result| result.map_err(f))
    }
}

impl<T, E> Poll<Option<Result<T, E>>> {
    pub fn map_ok<U, F: FnOnce(T) -> U>(self, f: F) -> Poll<Option<Result<U, E>>> {
        self.map(|item| item.map(|result| result.map(f)))
    }
    pub fn map_err<U, F: FnOnce(E) -> U>(self, f: F) -> Poll<Option<Result<T, U>>> {
        self.map(|item| item.map(|result| result.map_err(f)))
    }
}

impl<T> From<T> for Poll<T> {
    fn from(value: T) -> Self {
        Ready(value)
    }
}

impl<T, E> Try for Poll<Result<T, E>> {
    type Output = Poll<T>;
    type Residual = Result<Infallible, E>;

    fn from_output(output: Poll<T>) -> Self {
        output.map(Ok)
    }
    fn branch(self) -> ControlFlow<Self::Residual, Poll<T>> {
        match self {
            Ready(result) => result.map(Ready).branch(),
            Pending => ControlFlow::Continue(Pending),
        }
    }
}

impl<T, E> Try for Poll<Option<Result<T, E>>> {
    type Output = Poll<Option<T>>;
    type Residual = Result<Infallible, E>;

    fn from_output(output: Poll<Option<T>>) -> Self {
        output.map(|item| item.map(Ok))
    }
    fn branch(self) -> ControlFlow<Self::Residual, Poll<Option<T>>> {
        self.map(|item| item.transpose()).branch()
    }
}

impl<T, E, F: From<E>> FromResidual<Result<Infallible, E>> for Poll<Result<T, F>> {
    fn from_residual(residual: Result<Infallible, E>) -> Self {
        Ready(Result::from_residual(residual))
    }
}

impl<T, E, F: From<E>> FromResidual<Result<Infallible, E>> for Poll<Option<Result<T, F>>> {
    fn from_residual(residual: Result<Infallible, E>) -> Self {
        Ready(Some(Result::from_residual(residual)))
    }
}
