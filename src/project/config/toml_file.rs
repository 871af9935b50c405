//! Reading the project's own TOML files, with errors that point at the line and offer the nearest name.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::base::error::{Error, Result};
use crate::base::{Source, Span, nearest};

pub(crate) fn parse<T: DeserializeOwned>(source: &Arc<Source>) -> Result<T> {
    toml::from_str(&source.text).map_err(|error| {
        let span = error.span().map(|range| Span::new(range.start, range.end)).unwrap_or_default();
        let error = explain(error.message().trim());
        Error { message: format!("{}: {}", source.path.file_name(), error.message), ..error }.at(source.at(span))
    })
}

/// `name` is not one of `known`.
pub(super) fn unknown(kind: &str, name: &str, known: &[&str], otherwise: &str) -> Error {
    let help =
        nearest(name, known.iter().copied()).map_or(otherwise.to_owned(), |near| format!("did you mean `{near}`?"));
    Error::config(format!("unknown {kind} `{name}`")).help(help)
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
