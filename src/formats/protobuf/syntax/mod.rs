//! Text to tree: one file as written, in proto2, proto3 or an edition.

mod comments;
mod cursor;
mod fields;
pub(crate) mod lexer;
pub(crate) mod literal;
mod options;
pub(crate) mod outline;
mod parser;
mod scalar;
pub(crate) mod sniff;
mod tree;

pub(crate) use self::comments::{comment_of, text_around};
pub(crate) use self::literal::camel_case;
pub(crate) use self::options::{feature, setting};
pub(crate) use self::parser::parse_shared;
pub(crate) use self::scalar::Scalar;
pub(crate) use self::tree::*;
