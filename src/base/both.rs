//! Reader and writer, kept apart by name so that they cannot be swapped by mistake.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Reader,
    Writer,
}

impl Side {
    pub(crate) fn other(self) -> Self {
        match self {
            Self::Reader => Self::Writer,
            Self::Writer => Self::Reader,
        }
    }
}

/// Something of the reader's, and its counterpart of the writer's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Both<T> {
    pub(crate) reader: T,
    pub(crate) writer: T,
}

impl<T> Both<T> {
    pub(crate) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Both<U> {
        Both { reader: convert(self.reader), writer: convert(self.writer) }
    }

    pub(crate) fn zip<U>(self, other: Both<U>) -> Both<(T, U)> {
        Both { reader: (self.reader, other.reader), writer: (self.writer, other.writer) }
    }

    pub(crate) fn as_ref(&self) -> Both<&T> {
        Both { reader: &self.reader, writer: &self.writer }
    }

    pub(crate) fn all(self, test: impl Fn(T) -> bool) -> bool {
        test(self.reader) && test(self.writer)
    }

    /// Whether both sides give the same `aspect`.
    pub(crate) fn agree<U: PartialEq>(self, aspect: impl Fn(T) -> U) -> bool {
        aspect(self.reader) == aspect(self.writer)
    }

    pub(crate) fn side(self, side: Side) -> T {
        match side {
            Side::Reader => self.reader,
            Side::Writer => self.writer,
        }
    }
}
