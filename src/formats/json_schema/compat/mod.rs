//! The mirror of Confluent Schema Registry 8.3.1. It does not ask which messages a schema admits: it turns each
//! document into a tree of typed nodes and compares the trees. Opinions belong in `proof`, never here.

mod breach;
mod classic;
mod combined;
mod compare;
mod containers;
mod load_order;
mod messages;
mod modern;
mod repeats;
mod scalars;
mod tree;

pub(super) use self::breach::{Change, Rejection};
pub(super) use self::compare::rejections;
pub(super) use self::tree::Tree;
