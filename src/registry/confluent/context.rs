//! Contexts: a subject outside the default one is written `:.context:name`.

use url::Url;

/// The `:.context:` that `subject` starts with, or nothing in the default context.
pub(crate) fn prefix(subject: &str) -> &str {
    let end = subject.strip_prefix(":.").and_then(|rest| rest.find(':'));
    end.map_or("", |end| &subject[..end + ":.:".len()])
}

/// `subject` without its context.
pub(super) fn unqualified(subject: &str) -> &str {
    &subject[prefix(subject).len()..]
}

/// A reference or alias without a context lies in that of the subject that holds it.
pub(super) fn qualified(subject: &str, holder: &str) -> String {
    match prefix(subject) {
        "" => format!("{}{subject}", prefix(holder)),
        _ => subject.strip_prefix(":.:").unwrap_or(subject).to_owned(),
    }
}

/// The prefix that a base URL ending in `/contexts/NAME` implies for every subject.
pub(super) fn implied_by(url: &Url) -> String {
    match url.path().trim_end_matches('/').rsplit('/').collect::<Vec<_>>()[..] {
        [name, "contexts", ..] => format!(":.{}:", name.trim_start_matches('.')),
        _ => String::new(),
    }
}
