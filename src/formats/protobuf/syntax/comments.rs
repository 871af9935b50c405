//! The comments that document a field.

use super::tree::Field;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The words of the comments right above a field and after it on its line, without their markers.
pub(crate) fn comment_of(field: &Field, file_text: &str) -> Option<String> {
    // The first line of the gap belongs to the statement before, and a comment above an empty line to nothing.
    let (gap, after) = text_around(field, file_text);
    let gap = gap.replace("\r\n", "\n");
    let lines: Vec<&str> = gap.trim_end_matches([' ', '\t']).split_terminator(LINE_ENDS).skip(1).collect();
    let above = lines.rsplit(|line| line.trim().is_empty()).next().unwrap_or_default();
    let mut words = Vec::new();
    for line in above.iter().copied().chain(after) {
        let text = line.trim().trim_end_matches("*/").trim_start_matches(['/', '*']);
        words.extend(text.split_whitespace());
    }
    if words.is_empty() { None } else { Some(words.join(" ")) }
}

/// The text that [`comment_of`] looks at. Where it is the same, so is the comment.
pub(crate) fn text_around<'a>(field: &Field, file_text: &'a str) -> (&'a str, Option<&'a str>) {
    (&file_text[field.gap.range()], trailing(&file_text[field.span.end()..]))
}

fn trailing(after_field: &str) -> Option<&str> {
    let rest = after_field.trim_start_matches([' ', '\t']);
    if rest.starts_with("//") {
        rest.split(LINE_ENDS).next()
    } else {
        Some(rest.strip_prefix("/*")?.split_once("*/")?.0)
    }
}
