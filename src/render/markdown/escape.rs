//! Text that may come from a schema, as Markdown that shows it and does nothing else.

use crate::base::printable;

/// One line of our wording, which quotes names in backticks, as Markdown with no markup but code spans.
///
/// A schema's own backticks can end a quotation early, and no backslash stops GitHub from linking an address or
/// a mention. So each word that is not plainly a word becomes code too.
pub(super) fn prose(line: &str) -> String {
    let mut runs: Vec<(bool, &str)> = Vec::new();
    for (index, part) in line.split('`').enumerate() {
        if index % 2 == 1 {
            // An empty quotation still keeps its neighbours apart, which together might spell an address.
            runs.push((true, if part.is_empty() { "``" } else { part }));
            continue;
        }
        for spaced in part.split_inclusive(' ') {
            let word = spaced.trim_end_matches([' ', ',', '.', ';', ':']);
            runs.extend([(!is_plain(word), word), (false, &spaced[word.len()..])]);
        }
    }
    runs.retain(|(_, text)| !text.is_empty());
    // Code spans that touch would run their fences together, so they are joined.
    let join = |runs: &[(bool, &str)]| {
        let text: String = runs.iter().map(|(_, text)| *text).collect();
        if runs[0].0 { code(&text) } else { text }
    };
    runs.chunk_by(|left, right| left.0 == right.0).map(join).collect()
}

fn is_plain(word: &str) -> bool {
    let harmless = |character: char| !character.is_ascii_punctuation() || "'\"(),-./;?".contains(character);
    word.chars().all(harmless) && !word.to_ascii_lowercase().contains("www.")
}

/// `text` as a code span, fenced by more backticks than it holds in a row.
pub(super) fn code(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", printable(text))
}
