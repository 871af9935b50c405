//! Avro IDL, lowered to the JSON values of an `.avsc` whose spans point into the IDL text.

mod cursor;
mod declarations;
mod lexer;
mod literals;
mod types;

pub(super) use self::declarations::parse;
