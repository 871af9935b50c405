//! From text to trees. IDL is lowered to the JSON values of an `.avsc`, so later steps know one kind of tree.

pub(super) mod embedded;
pub(super) mod idl;
pub(super) mod index;
pub(super) mod names;
pub(super) mod outline;
pub(super) mod sniff;
pub(super) mod unit;
