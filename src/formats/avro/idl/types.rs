//! Type expressions and JSON literals in IDL.

use super::lexer::TokenKind;
use super::parser::{Parse, Parser, member, object, string};
use crate::base::Span;
use crate::formats::document::{Member, Node, Value};

/// The keywords that stand for a logical type, each with its base type and logical name.
const LOGICAL_KEYWORDS: [(&str, &str, &str); 5] = [
    ("date", "int", "date"),
    ("time_ms", "int", "time-millis"),
    ("timestamp_ms", "long", "timestamp-millis"),
    ("local_timestamp_ms", "long", "local-timestamp-millis"),
    ("uuid", "string", "uuid"),
];

pub(super) struct Declared {
    node: Node,
    /// The `?` that makes it optional.
    question_mark: Option<Span>,
}

impl Declared {
    /// `T?` is a union with null first, or last where the field has another default.
    pub(super) fn lower(&self, default: Option<&Node>) -> Node {
        let Some(mark) = self.question_mark else { return self.node.clone() };
        let mut branches = vec![string("null", mark), self.node.clone()];
        if default.is_some_and(|default| !matches!(default.value, Value::Null)) {
            branches.reverse();
        }
        Node { span: self.node.span.to(mark), value: Value::Array(branches) }
    }
}

impl Parser<'_> {
    /// A type whose leading `annotations` have been read.
    pub(super) fn full_type(&mut self, annotations: Vec<Member>) -> Parse<Declared> {
        let keyword = self.next;
        if keyword.kind != TokenKind::Word {
            return Err(self.expected("a type"));
        }
        let name = self.name()?;
        let logical = |base, logical| {
            vec![member("type", string(base, keyword.span)), member("logicalType", string(logical, keyword.span))]
        };
        let mut members = match keyword.text {
            "union" => {
                self.expect("{")?;
                let branches = self.separated("}", Self::inner_type)?;
                let node = Node { span: keyword.span.to(self.last), value: Value::Array(branches) };
                return Ok(Declared { node, question_mark: None });
            }
            "array" | "map" => {
                self.expect("<")?;
                let element = self.inner_type()?;
                self.expect(">")?;
                vec![member("type", name), member(if keyword.text == "map" { "values" } else { "items" }, element)]
            }
            "decimal" if self.eat("(")? => {
                let mut members = logical("bytes", "decimal");
                members.push(member("precision", self.number()?));
                let zero = Node { span: self.last, value: Value::Number("0".into()) };
                members.push(member("scale", if self.eat(",")? { self.number()? } else { zero }));
                self.expect(")")?;
                members
            }
            word => match LOGICAL_KEYWORDS.iter().find(|(keyword, ..)| *keyword == word) {
                Some((_, base, logical_name)) => logical(base, logical_name),
                None if annotations.is_empty() => return self.maybe_optional(name),
                None => vec![member("type", name)],
            },
        };
        members.extend(annotations.into_iter().filter(|annotation| &*annotation.key != "type"));
        self.maybe_optional(object(members, keyword.span.to(self.last)))
    }

    fn maybe_optional(&mut self, node: Node) -> Parse<Declared> {
        Ok(Declared { node, question_mark: self.eat("?")?.then_some(self.last) })
    }

    fn inner_type(&mut self) -> Parse<Node> {
        self.nested(|parser| {
            let annotations = parser.preamble()?.annotations;
            let declared = parser.full_type(annotations)?;
            Ok(if declared.question_mark.is_some() {
                declared.lower(None)
            } else {
                declared.node
            })
        })
    }

    pub(super) fn json(&mut self) -> Parse<Node> {
        let first = self.next;
        let value = match first.text {
            "null" => Value::Null,
            "true" | "false" => Value::Bool(first.text == "true"),
            // JSON has no such numbers; Avro writes them as text.
            "NaN" | "Infinity" | "-Infinity" | "+Infinity" => Value::String(first.text.into()),
            "[" | "{" => return self.nested(Self::json_container),
            _ if first.kind == TokenKind::String => return self.string(),
            _ if first.kind == TokenKind::Number => return self.number(),
            _ => return Err(self.expected("a JSON value")),
        };
        Ok(Node { span: self.advance()?.span, value })
    }

    fn json_container(&mut self) -> Parse<Node> {
        let opening = self.advance()?;
        let value = if opening.text == "[" {
            Value::Array(self.separated("]", Self::json)?)
        } else {
            Value::object(self.separated("}", |parser| {
                let key = parser.string()?;
                parser.expect(":")?;
                Ok(Member { key: key.as_str().unwrap_or_default().into(), key_span: key.span, node: parser.json()? })
            })?)
        };
        Ok(Node { span: opening.span.to(self.last), value })
    }
}
