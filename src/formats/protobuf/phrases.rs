//! Wording that several kinds of finding share.

pub(super) const NEW_NUMBER: &str = "give the changed field a new number, and reserve the old one";
