//! Reading the project's own TOML files, with errors that point at the line and offer the nearest name.

use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::base::error::{Error, Result};
use crate::base::{Source, Span, nearest};

pub(crate) fn parse<T: DeserializeOwned>(source: &Arc<Source>) -> Result<T> {
    toml::from_str(&source.text).map_err(|error| {
        let span = error.span().map(|range| Span::new(range.start, range.end)).unwrap_or_default();
        let mut error = explain(error.message().trim());
        if toml::from_str::<IgnoredAny>(&source.text).is_err() {
            error.help = slip(&source.text[source.line(source.line_of(span.start())).range()]).or(error.help);
        }
        Error { message: format!("{}: {}", source.path.file_name(), error.message), ..error }.at(source.at(span))
    })
}

/// `name` is not one of `known`.
pub(super) fn unknown(kind: &str, name: &str, known: &[&str], otherwise: &str) -> Error {
    let help =
        nearest(name, known.iter().copied()).map_or(otherwise.to_owned(), |near| format!("did you mean `{near}`?"));
    Error::config(format!("unknown {kind} `{name}`")).help(help)
}

/// The way out for a line that is not TOML, where the parser's words hide the cause.
fn slip(line: &str) -> Option<String> {
    let is_invisible =
        |character: &char| !character.is_ascii() && character.is_whitespace() || *character == '\u{200B}';
    let help = if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
        "resolve the merge conflict"
    } else if let Some(blank) = line.chars().find(is_invisible) {
        return Some(format!("the line holds the invisible character U+{:04X}; write a plain space", u32::from(blank)));
    } else if line.contains(['“', '”', '‘', '’']) {
        "write straight quotes, not curly ones"
    } else if line.contains('\\') {
        "write a path with `/`; in double quotes a backslash starts an escape"
    } else {
        return None;
    };
    Some(help.to_owned())
}

/// serde words it as "unknown field `x`, expected one of `a`, `b`".
fn explain(message: &str) -> Error {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let kind = [("unknown field", "key"), ("unknown variant", "value")]
        .into_iter()
        .find(|(start, _)| message.starts_with(start));
    match (kind, &quoted[..]) {
        (Some((_, kind)), [name, known @ ..]) => {
            unknown(kind, name, known, &format!("use one of: {}", known.join(", ")))
        }
        _ => Error::config(message).help("correct this line"),
    }
}
