//! Small pieces of the text that users read.

/// How many characters of a user's text a message shows. See [`shorten`].
pub(crate) mod width {
    /// A literal, such as a default or a bound.
    pub(crate) const VALUE: usize = 40;
    /// The name of a type, field or file.
    pub(crate) const NAME: usize = 80;
    /// A path through a schema, or a type written out.
    pub(crate) const PATH: usize = 120;
    /// A whole message or sentence, such as a witness or a registry's reply.
    pub(crate) const TEXT: usize = 200;
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|left, right| left.0.total_cmp(&right.0))
        .map(|(_, candidate)| candidate)
}

/// `1 file`, `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `1,000`.
pub(crate) fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// "`a`", "`a` and `b`", or "`a`, `b`, `c` and 4 more".
pub(crate) fn listed(names: impl IntoIterator<Item: AsRef<str>, IntoIter: ExactSizeIterator>) -> String {
    const SHOWN: usize = 3;
    let names = names.into_iter();
    let hidden = names.len().saturating_sub(SHOWN);
    let mut shown: Vec<String> = names
        .take(SHOWN)
        .map(|name| format!("`{}`", shorten(name.as_ref(), width::NAME)))
        .collect();
    let last = if hidden > 0 {
        format!("{hidden} more")
    } else {
        shown.pop().unwrap_or_default()
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// The first `most` characters of `text`, with an ellipsis if that is not all.
pub(crate) fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// CI runners obey `##[` (GitHub), `##vso[` (Azure) and `##teamcity[` anywhere in a line of the log. This puts
/// `bracket` in the place of that `[`.
pub(crate) fn defuse_log_commands(text: &str, bracket: &str) -> String {
    let mut defused = String::with_capacity(text.len());
    let mut copied = 0;
    for (at, _) in text.match_indices('[') {
        if text[..at]
            .trim_end_matches(|letter: char| letter.is_ascii_alphabetic())
            .ends_with("##")
        {
            defused += &text[copied..at];
            defused += bracket;
            copied = at + 1;
        }
    }
    defused + &text[copied..]
}

/// `text` with control and direction-changing characters spelled out, so that it cannot steer a terminal or a log.
pub(crate) fn printable(text: &str) -> String {
    let spell = |character: char| match is_control_or_bidi(character) {
        true => character.escape_default().collect(),
        false => String::from(character),
    };
    let mut text = defuse_log_commands(text, "\\[");
    // GitHub's runner also obeys a line that starts with `::`.
    if text.trim_start().starts_with("::") {
        text = text.replacen("::", ":\\:", 1);
    }
    if text.contains(is_control_or_bidi) {
        text.chars().map(spell).collect()
    } else {
        text
    }
}

/// JSON or TOML with a final newline, in whose strings what could steer a terminal or a log is written as an escape.
pub(crate) fn inert(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len() + 1);
    for character in defuse_log_commands(text, "\\u005b").chars() {
        match character != '\n' && is_control_or_bidi(character) {
            true => escaped += &format!("\\u{:04x}", u32::from(character)),
            false => escaped.push(character),
        }
    }
    escaped + "\n"
}

pub(crate) fn is_control_or_bidi(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// The SHA-256 of `parts`, cut to 16 hexadecimal digits.
pub(crate) fn digest(parts: &[&str]) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(parts.join("\0"))[..8]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
