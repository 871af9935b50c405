//! Protobuf's binary encoding, as Google's runtimes write and read it.

pub(super) mod decode;
pub(super) mod encode;
pub(super) mod value;
