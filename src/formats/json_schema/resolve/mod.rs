//! Reads files into a graph. What cannot be understood is an error. What only the registry will not load is a
//! refusal: the schema can still be compared, and the `wire` profile takes it.

mod builder;
mod identifiers;
mod locate;
mod operands;
mod references;
mod remarks;
mod resolution;

pub(super) use self::builder::{Loaded, load};
