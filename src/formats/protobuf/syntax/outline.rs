//! What a file imports and declares, read from its tokens alone, so that it also works where the file does not parse.

use super::lexer::{Kind, Lexer};
use super::literal;
use crate::base::RelPath;
use crate::formats::traits::{Outline, Shape};

pub(crate) fn outline(text: &str) -> Outline {
    let mut outline = Outline::default();
    let (mut package, mut previous, mut depth) = (String::new(), "", 0_usize);
    let mut tokens = Lexer::new(text).peekable();
    while let Some((kind, token)) = tokens.next() {
        match (previous, kind) {
            (_, Kind::Sign(b'{')) => depth += 1,
            (_, Kind::Sign(b'}')) => depth = depth.saturating_sub(1),
            ("import" | "public" | "weak" | "option", Kind::Text) => {
                // An escape may be one byte of a character that the next string completes.
                let mut path = literal::bytes(token);
                while let Some((_, more)) = tokens.next_if(|(kind, _)| *kind == Kind::Text) {
                    path.extend(literal::bytes(more));
                }
                outline.uses.push(import_key(&String::from_utf8_lossy(&path)));
            }
            ("package", Kind::Word) if depth == 0 => {
                package = token.to_owned();
                while let Some((_, part)) = tokens.next_if(|(_, part)| package.ends_with('.') || part.starts_with('.'))
                {
                    package += part;
                }
            }
            ("message" | "enum" | "service", Kind::Word) if depth == 0 => outline.identities.push(token.to_owned()),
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

/// The import path that the option `go_package` gives the file's folder.
pub(crate) fn go_package(text: &str) -> Option<String> {
    let mut tokens = Lexer::new(text).skip_while(|(_, token)| *token != "go_package");
    let (Kind::Text, value) = tokens.nth(2)? else { return None };
    Some(String::from_utf8_lossy(&literal::bytes(value)).split(';').next()?.to_owned())
}

/// The key of the file that an import path leads to, once its `.` and `..` parts are followed.
fn import_key(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    RelPath::new(parts.pop().unwrap_or_default()).file_prefix().to_owned()
}

pub(crate) fn shape(text: &str) -> Shape {
    let mut parts = Vec::new();
    let mut previous = [(Kind::End, ""); 2];
    // `name = 1` is a field or an enum value, unless it is an option.
    let mut open_brackets = 0_usize;
    for token in Lexer::new(text) {
        match (previous, token) {
            (_, (_, "[")) => open_brackets += 1,
            (_, (_, "]")) => open_brackets = open_brackets.saturating_sub(1),
            _ if open_brackets > 0 => {}
            ([(_, "message" | "enum" | "service" | "oneof"), (Kind::Word, name)], (_, "{"))
            | ([(_, "rpc"), (Kind::Word, name)], (_, "("))
            | ([(Kind::Word, name), (_, "=")], (Kind::Number | Kind::Sign(b'-'), _))
                if !name.contains('.') =>
            {
                parts.push(name.to_owned());
            }
            _ => {}
        }
        previous = [previous[1], token];
    }
    Shape { names: outline(text).identities, parts, ..Shape::default() }
}
