//! Type expressions in IDL.

use super::cursor::{Cursor, Parse, array, member, object, string};
use super::lexer::TokenKind;
use super::literals;
use crate::base::Span;
use crate::formats::avro::model::Primitive;
use crate::formats::avro::syntax::unit::CompilerRefusal;
use crate::formats::document::{Member, Node, Value};

/// The keywords that stand for a logical type, each with its base type and logical name.
const LOGICAL_KEYWORDS: [(&str, &str, &str); 5] = [
    ("date", "int", "date"),
    ("time_ms", "int", "time-millis"),
    ("timestamp_ms", "long", "timestamp-millis"),
    ("local_timestamp_ms", "long", "local-timestamp-millis"),
    ("uuid", "string", "uuid"),
];

/// The keys that no annotation may set on a type. A declaration takes the last two all the same.
pub(super) const RESERVED: [&str; 10] =
    ["doc", "fields", "items", "name", "size", "symbols", "values", "type", "namespace", "aliases"];

#[derive(Clone)]
pub(super) struct TypeExpression {
    node: Node,
    /// The `?` that makes it optional.
    question_mark: Option<Span>,
}

impl TypeExpression {
    /// `T?` is a union with null first, or last where the field has another default.
    pub(super) fn lower(self, default: Option<&Node>) -> Node {
        let Some(mark) = self.question_mark else { return self.node };
        let span = self.node.span.to(mark);
        let mut branches = vec![string("null", mark), self.node];
        if default.is_some_and(|default| !matches!(default.value, Value::Null)) {
            branches.reverse();
        }
        array(branches, span)
    }
}

/// A type whose leading `annotations` have been read.
pub(super) fn annotated(cursor: &mut Cursor<'_>, annotations: Vec<Member>) -> Parse<TypeExpression> {
    let keyword = cursor.next;
    if keyword.kind != TokenKind::Word {
        return Err(cursor.expected("a type"));
    }
    let name = cursor.name()?;
    let mut members = match keyword.text {
        "union" => {
            literals::note_reserved(cursor, &annotations, &RESERVED);
            cursor.expect("{")?;
            let branches = cursor.separated("}", inner)?;
            return Ok(TypeExpression { node: array(branches, keyword.span.to(cursor.last)), question_mark: None });
        }
        "array" => vec![member("type", name), member("items", element(cursor)?)],
        "map" => vec![member("type", name), member("values", element(cursor)?)],
        "decimal" if cursor.eat("(")? => decimal(cursor, keyword.span)?,
        word => match LOGICAL_KEYWORDS.iter().find(|(keyword, ..)| *keyword == word) {
            Some((_, base, logical_name)) => logical(base, logical_name, keyword.span),
            None if annotations.is_empty() => return maybe_optional(cursor, name),
            None => {
                if Primitive::named(word).is_none() {
                    let refusal = CompilerRefusal::AnnotatedReference { type_name: word.into() };
                    cursor.refusals.push((keyword.span, refusal));
                }
                vec![member("type", name)]
            }
        },
    };
    literals::note_reserved(cursor, &annotations, &RESERVED);
    members.extend(annotations.into_iter().filter(|annotation| &*annotation.key != "type"));
    let node = object(members, keyword.span.to(cursor.last));
    maybe_optional(cursor, node)
}

fn logical(base: &str, logical_name: &str, span: Span) -> Vec<Member> {
    vec![member("type", string(base, span)), member("logicalType", string(logical_name, span))]
}

/// What follows `decimal(`.
fn decimal(cursor: &mut Cursor<'_>, keyword: Span) -> Parse<Vec<Member>> {
    let precision = literals::number(cursor)?;
    let scale = if cursor.eat(",")? {
        literals::number(cursor)?
    } else {
        Node { span: cursor.last, value: Value::Number("0".into()) }
    };
    cursor.expect(")")?;
    let whole = |node: &Node| node.as_number()?.parse::<u32>().ok();
    let is_possible = match (whole(&precision), whole(&scale)) {
        (Some(precision), Some(scale)) => precision > 0 && scale <= precision,
        _ => false,
    };
    if !is_possible {
        cursor
            .refusals
            .push((keyword.to(cursor.last), CompilerRefusal::ImpossibleDecimal));
    }
    let mut members = logical("bytes", "decimal", keyword);
    members.extend([member("precision", precision), member("scale", scale)]);
    Ok(members)
}

/// The `<T>` of an array or map.
fn element(cursor: &mut Cursor<'_>) -> Parse<Node> {
    cursor.expect("<")?;
    let element = inner(cursor)?;
    cursor.expect(">")?;
    if cursor.next.text == "?" {
        cursor.refusals.push((cursor.next.span, CompilerRefusal::OptionalCollection));
    }
    Ok(element)
}

fn maybe_optional(cursor: &mut Cursor<'_>, node: Node) -> Parse<TypeExpression> {
    let question_mark = if cursor.eat("?")? { Some(cursor.last) } else { None };
    Ok(TypeExpression { node, question_mark })
}

/// A type that is no field's own, and so has no default.
pub(super) fn inner(cursor: &mut Cursor<'_>) -> Parse<Node> {
    cursor.nested(|cursor| {
        let annotations = literals::preamble(cursor)?.annotations;
        Ok(annotated(cursor, annotations)?.lower(None))
    })
}
