//! Quick looks at a file's tokens, which also work where it does not parse.

use super::syntax::lexer::{Kind, Lexer};
use super::syntax::{self, literal};
use crate::base::RelPath;
use crate::formats::traits::Outline;

/// A file is beyond doubt if it opens with Protobuf's `syntax` or `edition` statement, or parses and has a field.
pub(super) fn recognises(text: &str) -> bool {
    let mut tokens = Lexer::new(text);
    match [tokens.next(), tokens.next(), tokens.next(), tokens.next()] {
        [Some((_, "syntax")), Some((_, "=")), Some((Kind::Text, value)), Some((_, ";"))] => {
            matches!(literal::string(value).as_str(), "proto2" | "proto3")
        }
        [Some((_, "edition" | "package" | "import" | "option" | "message")), ..] => {
            syntax::parse(text).is_ok_and(|file| file.messages.iter().any(|message| !message.fields.is_empty()))
        }
        _ => false,
    }
}

pub(super) fn outline(text: &str) -> Outline {
    let mut outline = Outline::default();
    let (mut package, mut previous, mut depth) = ("", "", 0_usize);
    let mut tokens = Lexer::new(text).peekable();
    while let Some((kind, token)) = tokens.next() {
        match (kind, previous) {
            (Kind::Sign(b'{'), _) => depth += 1,
            (Kind::Sign(b'}'), _) => depth = depth.saturating_sub(1),
            (Kind::Text, "import" | "public" | "weak" | "option") => {
                let mut path = literal::string(token);
                while let Some((_, more)) = tokens.next_if(|(kind, _)| *kind == Kind::Text) {
                    path += &literal::string(more);
                }
                outline.uses.push(RelPath::new(&path).file_prefix().to_owned());
            }
            (Kind::Word, "package") if depth == 0 => package = token,
            (Kind::Word, "message" | "enum" | "service") if depth == 0 => outline.identities.push(token.to_owned()),
            _ => {}
        }
        previous = token;
    }
    if !package.is_empty() {
        for name in &mut outline.identities {
            *name = format!("{package}.{name}");
        }
    }
    outline
}
