//! The result of comparing one part of a reader with one part of a writer.

/// Not an `Option`, so that a look-up that fails with `?` cannot turn into a pass.
#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome<T> {
    Compatible,
    Incompatible(T),
}

impl<T> Outcome<T> {
    pub(crate) fn is_compatible(&self) -> bool {
        matches!(self, Self::Compatible)
    }

    /// Why it is incompatible, if it is.
    pub(crate) fn failure(self) -> Option<T> {
        match self {
            Self::Compatible => None,
            Self::Incompatible(reason) => Some(reason),
        }
    }
}
