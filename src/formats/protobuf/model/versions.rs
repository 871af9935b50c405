use super::Schema;
use crate::base::{Both, Profile, Side};
use crate::formats::traits::Pair;

/// The two schemas of a comparison, and the one that the author can edit.
#[derive(Clone, Copy)]
pub(crate) struct Versions<'a> {
    pub(crate) schemas: Both<&'a Schema>,
    pub(crate) candidate: Side,
    pub(crate) profile: Profile,
}

impl Versions<'_> {
    /// The candidate's, then the baseline's.
    pub(crate) fn new_and_old<T>(self, Both { reader, writer }: Both<T>) -> (T, T) {
        match self.candidate {
            Side::Reader => (reader, writer),
            Side::Writer => (writer, reader),
        }
    }
}

impl<'a> From<Pair<'a, Schema>> for Versions<'a> {
    fn from(Pair { reader, writer, candidate, profile, .. }: Pair<'a, Schema>) -> Self {
        Self { schemas: Both { reader, writer }, candidate, profile }
    }
}
