//! JSON literals in IDL, and the annotations that hold them.

use super::cursor::{Cursor, Parse, array, member, object, string};
use super::lexer::{self, TokenKind};
use crate::base::Span;
use crate::formats::avro::syntax::unit::CompilerRefusal;
use crate::formats::document::{Member, Node, Value};

/// What may stand before a declaration.
pub(super) struct Preamble<'a> {
    pub(super) start: Span,
    pub(super) doc: Option<&'a str>,
    pub(super) annotations: Vec<Member>,
}

pub(super) fn preamble<'a>(cursor: &mut Cursor<'a>) -> Parse<Preamble<'a>> {
    let mut preamble = Preamble { start: cursor.next.span, doc: cursor.next.doc, annotations: Vec::new() };
    while cursor.eat("@")? {
        let key = cursor.name()?;
        cursor.expect("(")?;
        preamble.annotations.push(keyed(&key, json(cursor)?));
        cursor.expect(")")?;
    }
    Ok(preamble)
}

/// Notes each annotation that would set one of the `reserved` keys, which only IDL's own syntax may set.
pub(super) fn note_reserved(cursor: &mut Cursor<'_>, annotations: &[Member], reserved: &[&str]) {
    for annotation in annotations {
        if reserved.contains(&&*annotation.key) {
            let refusal = CompilerRefusal::ReservedAnnotation { key: annotation.key.clone() };
            cursor.refusals.push((annotation.key_span, refusal));
        }
    }
}

pub(super) fn doc_member(comment: Option<&str>, span: Span) -> Option<Member> {
    comment.map(|comment| member("doc", string(&lexer::doc_text(comment), span)))
}

pub(super) fn json(cursor: &mut Cursor<'_>) -> Parse<Node> {
    let first = cursor.next;
    let value = match first.text {
        "null" => Value::Null,
        "true" | "false" => Value::Bool(first.text == "true"),
        // JSON has no such numbers; Avro writes them as text.
        "NaN" | "Infinity" | "-Infinity" | "+Infinity" => Value::String(first.text.into()),
        "[" | "{" => return cursor.nested(container),
        _ if first.kind == TokenKind::String => return text(cursor),
        _ if first.kind == TokenKind::Number => return number(cursor),
        _ => return Err(cursor.expected("a JSON value")),
    };
    Ok(Node { span: cursor.advance()?.span, value })
}

pub(super) fn text(cursor: &mut Cursor<'_>) -> Parse<Node> {
    let token = cursor.take(TokenKind::String, "a string in double quotes")?;
    Ok(string(&lexer::unescape(token)?, token.span))
}

pub(super) fn number(cursor: &mut Cursor<'_>) -> Parse<Node> {
    let digits = lexer::json_number(cursor.next.text).ok_or_else(|| cursor.expected("a number"))?;
    Ok(Node { span: cursor.take(TokenKind::Number, "a number")?.span, value: Value::Number(digits.into()) })
}

fn container(cursor: &mut Cursor<'_>) -> Parse<Node> {
    let opening = cursor.advance()?;
    if opening.text == "[" {
        let items = cursor.separated("]", json)?;
        return Ok(array(items, opening.span.to(cursor.last)));
    }
    let members = cursor.separated("}", |cursor| {
        let key = text(cursor)?;
        cursor.expect(":")?;
        Ok(keyed(&key, json(cursor)?))
    })?;
    Ok(object(members, opening.span.to(cursor.last)))
}

fn keyed(key: &Node, node: Node) -> Member {
    Member { key: key.as_str().unwrap_or_default().into(), key_span: key.span, node }
}
