//! The mirror of Confluent Schema Registry. It does not ask which messages a schema admits: it turns each document
//! into a tree of typed nodes and compares the trees. Opinions belong in `hazards`, never here.

mod classic;
mod codes;
mod combined;
mod conflict;
mod containers;
mod describe;
mod load;
mod load_order;
mod member_messages;
mod messages;
mod modern;
pub(super) mod quirks;
mod rejections;
mod repeats;
mod scalars;
mod tree;
mod values;
mod walk;
mod words;

pub(super) use self::conflict::{Aspect, Conflict, Rejection};
pub(super) use self::load::load;
pub(super) use self::rejections::rejections;
pub(super) use self::tree::Tree;
