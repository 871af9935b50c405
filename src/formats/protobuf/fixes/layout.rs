//! Insertions and removals that follow the author's indentation and line endings.

use crate::base::Span;
use crate::base::finding::Edit;
use crate::formats::protobuf::model::{MessageRef, Unit};
use crate::formats::protobuf::syntax::Syntax;
use crate::formats::protobuf::syntax::lexer::{Kind, Lexer};

const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub(super) fn replace(unit: &Unit, span: Span, text: impl Into<String>) -> Edit {
    Edit { at: unit.at(span), text: text.into() }
}

/// The blanks before `offset`, if nothing else is before it on its line.
fn indentation(unit: &Unit, offset: usize) -> Option<&str> {
    let before = &unit.text()[..offset];
    let code = before.trim_end_matches([' ', '\t']);
    (code.is_empty() || code.ends_with(LINE_ENDS)).then(|| &before[code.len()..])
}

/// Adds `statement` before the one at `sibling`, and before the comment lines that belong to that.
pub(super) fn insert_before(unit: &Unit, sibling: Span, statement: &str) -> Edit {
    let Some(indent) = indentation(unit, sibling.start()) else {
        return replace(unit, Span::at(sibling.start()), format!("{statement} "));
    };
    let line_start = sibling.start() - indent.len();
    let last_of_newline = if unit.source.newline() == "\r" { '\r' } else { '\n' };
    let above = unit.text()[..line_start].split_inclusive(last_of_newline).rev();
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
    let line_end = if unit.text().ends_with(LINE_ENDS) { "" } else { newline };
    replace(unit, Span::at(unit.text().len()), format!("{line_end}{newline}{statement}{newline}"))
}

/// Removes a statement, and its line if it is alone there.
pub(super) fn remove(unit: &Unit, statement: Span) -> Edit {
    let rest = &unit.text()[statement.end()..];
    let line_end = ["\r\n", "\n", "\r"].into_iter().find(|ending| rest.starts_with(ending));
    match (indentation(unit, statement.start()), line_end) {
        (Some(indent), Some(ending)) => {
            replace(unit, Span::new(statement.start() - indent.len(), statement.end() + ending.len()), "")
        }
        _ => replace(unit, statement, ""),
    }
}

/// The source of `message` with `statement` at the start of its body, and with the line endings of `target`.
pub(super) fn with_first_statement(message: MessageRef<'_>, statement: &str, target: &Unit) -> Option<String> {
    let (unit, span) = (message.unit, message.def.span);
    let mut tokens = Lexer::new(unit.slice(span));
    let brace = std::iter::repeat_with(|| tokens.token())
        .take_while(|token| token.kind != Kind::End)
        .find(|token| token.kind == Kind::Sign(b'{'))?;
    let (head, body) = unit.slice(span).split_at(brace.span.end());
    let gap = match first_member(message).and_then(|member| indentation(unit, member.start())) {
        Some(indent) => format!("\n{indent}"),
        None => " ".to_owned(),
    };
    let text = format!("{head}{gap}{statement}{body}").replace("\r\n", "\n");
    Some(text.replace(LINE_ENDS, target.source.newline()))
}

pub(super) fn first_member(message: MessageRef<'_>) -> Option<Span> {
    let field = message.fields().next()?;
    Some(field.oneof().map_or(field.def.span, |oneof| oneof.span))
}

/// The statements that reserve these names and numbers.
pub(super) fn reservation(unit: &Unit, removed: &[(String, i32)]) -> [String; 2] {
    let quote = if matches!(unit.file.syntax, Syntax::Edition(_)) { "" } else { "\"" };
    let numbers = joined(removed.iter().map(|(_, number)| number));
    let names = joined(removed.iter().map(|(name, _)| format!("{quote}{name}{quote}")));
    [numbers, names].map(|list| format!("reserved {list};"))
}

pub(super) fn joined(parts: impl IntoIterator<Item: ToString>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}
