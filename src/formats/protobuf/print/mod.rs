//! A schema as text: as it is registered, and in the one form by which versions are told apart.

mod canonical;
mod inline;

pub(super) use self::canonical::{canonical, tokens, version_key};
pub(super) use self::inline::{inlined, registrable};
