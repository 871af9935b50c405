//! Insertions and removals that follow the author's indentation and line endings.

use crate::base::Span;
use crate::base::finding::Edit;
use crate::formats::protobuf::model::Unit;

pub(super) fn replace(unit: &Unit, span: Span, text: impl Into<String>) -> Edit {
    Edit { at: unit.at(span), text: text.into() }
}

/// The blanks before `offset`, if nothing else is before it on its line.
fn indentation(unit: &Unit, offset: usize) -> Option<&str> {
    let before = &unit.text()[..offset];
    let code = before.trim_end_matches([' ', '\t']);
    (code.is_empty() || code.ends_with('\n')).then(|| &before[code.len()..])
}

/// Adds `statement` before the one at `sibling`, and before the comment lines that belong to that.
pub(super) fn insert_before(unit: &Unit, sibling: Span, statement: &str) -> Edit {
    let Some(indent) = indentation(unit, sibling.start()) else {
        return replace(unit, Span::at(sibling.start()), format!("{statement} "));
    };
    let line_start = sibling.start() - indent.len();
    let above = unit.text()[..line_start].split_inclusive('\n').rev();
    let comments: usize = above.take_while(|line| line.trim_start().starts_with("//")).map(str::len).sum();
    replace(unit, Span::at(line_start - comments), format!("{indent}{statement}{}", unit.source.newline()))
}

/// Adds `statements` at the end of `block`, indented like its `member`.
pub(super) fn append(unit: &Unit, block: Span, member: Option<Span>, statements: &[String]) -> Edit {
    let brace = block.end() - 1;
    let Some(outer) = indentation(unit, brace) else {
        let gap = if unit.text()[..brace].ends_with(' ') { "" } else { " " };
        return replace(unit, Span::at(brace), format!("{gap}{} ", statements.join(" ")));
    };
    let indent = member
        .and_then(|member| indentation(unit, member.start()))
        .map_or(format!("{outer}  "), str::to_owned);
    let lines = statements
        .iter()
        .map(|statement| format!("{indent}{statement}{}", unit.source.newline()));
    replace(unit, Span::at(brace - outer.len()), lines.collect::<String>())
}

/// Adds `statement` at the end of the file, after an empty line.
pub(super) fn append_to_file(unit: &Unit, statement: &str) -> Edit {
    let newline = unit.source.newline();
    let line_end = if unit.text().ends_with('\n') { "" } else { newline };
    replace(unit, Span::at(unit.text().len()), format!("{line_end}{newline}{statement}{newline}"))
}

/// Removes a statement, and its line if it is alone there.
pub(super) fn remove(unit: &Unit, statement: Span) -> Edit {
    let rest = &unit.text()[statement.end()..];
    let line_end = ["\r\n", "\n"].into_iter().find(|ending| rest.starts_with(ending));
    match (indentation(unit, statement.start()), line_end) {
        (Some(indent), Some(ending)) => {
            replace(unit, Span::new(statement.start() - indent.len(), statement.end() + ending.len()), "")
        }
        _ => replace(unit, statement, ""),
    }
}
