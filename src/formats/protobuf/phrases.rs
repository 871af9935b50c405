//! Wording that several kinds of finding share.

pub(super) const NEW_NUMBER: &str = "give the changed field a new number, and reserve the old one";

/// "`a`", "`a` and `b`", "`a`, `b`, `c` and 7 more".
pub(super) fn listed(names: &[&str]) -> String {
    const SHOWN: usize = 3;
    let mut parts: Vec<String> = names.iter().take(SHOWN).map(|name| format!("`{name}`")).collect();
    if names.len() > SHOWN {
        parts.push(format!("{} more", names.len() - SHOWN));
    }
    match parts.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => parts.concat(),
    }
}
