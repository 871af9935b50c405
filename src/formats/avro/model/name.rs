//! Avro's names: a namespace, which may be empty, and a simple name, joined by a dot.

pub(crate) fn simple(full: &str) -> &str {
    full.rsplit_once('.').map_or(full, |(_, simple)| simple)
}

pub(crate) fn namespace(full: &str) -> &str {
    full.rsplit_once('.').map_or("", |(namespace, _)| namespace)
}

/// The full name that a use of `name` inside `namespace` means first. A dotted name is taken as written.
pub(crate) fn qualify(name: &str, namespace: &str) -> String {
    if namespace.is_empty() || name.contains('.') {
        name.to_owned()
    } else {
        format!("{namespace}.{name}")
    }
}

/// The full name of a definition, where `.Name` means no namespace.
pub(crate) fn of_definition(name: &str, namespace: &str) -> String {
    match name.rsplit_once('.') {
        Some(("", simple)) => simple.to_owned(),
        _ => qualify(name, namespace),
    }
}

/// Whether `part` may be a simple name, a field name or a symbol, in any alphabet.
pub(crate) fn is_valid(part: &str) -> bool {
    let is_allowed = |character: char| character == '_' || character.is_alphanumeric();
    part.chars().next().is_some_and(|first| !first.is_numeric()) && part.chars().all(is_allowed)
}
