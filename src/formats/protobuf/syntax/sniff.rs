//! Tells Protobuf by its content, for files whose names do not say.

use super::lexer::{Kind, Lexer};
use super::literal;
use super::parser::parse;

/// The words that a file can open with.
const OPENING_WORDS: [&str; 9] =
    ["syntax", "edition", "package", "import", "option", "message", "enum", "service", "extend"];

/// A file is beyond doubt if it opens with Protobuf's `syntax` statement, or parses and has a field.
pub(crate) fn recognises(text: &str) -> bool {
    let mut tokens = Lexer::new(text);
    match [tokens.next(), tokens.next(), tokens.next(), tokens.next()] {
        [Some((_, "syntax")), Some((_, "=")), Some((Kind::Text, value)), Some((_, ";"))] => {
            matches!(literal::string(value).as_str(), "proto2" | "proto3")
        }
        [Some((_, word)), ..] if OPENING_WORDS.contains(&word) => {
            parse(text).is_ok_and(|file| file.messages.iter().any(|message| !message.fields.is_empty()))
        }
        _ => false,
    }
}

/// A file looks meant as Protobuf if it opens like one, or with a merge conflict, and then names a `proto` syntax or
/// holds a message or enum with a numbered member. A script or a page that only quotes Protobuf opens otherwise.
pub(crate) fn resembles(text: &str) -> bool {
    let opens_like_one = match Lexer::new(text).next() {
        Some((Kind::Word, word)) => OPENING_WORDS.contains(&word),
        _ => text.starts_with("<<<<<<<"),
    };
    if !opens_like_one {
        return false;
    }
    let mut has_declaration = false;
    let mut previous = [(Kind::End, ""); 2];
    for token in Lexer::new(text) {
        match (previous, token) {
            ([(_, "syntax"), _], (Kind::Text, value)) if literal::string(value).starts_with("proto") => return true,
            ([(_, "message" | "enum"), (Kind::Word, _)], (_, "{")) => has_declaration = true,
            ([(_, "="), (Kind::Number, _)], (_, ";" | "[")) if has_declaration => return true,
            _ => {}
        }
        previous = [previous[1], token];
    }
    false
}
