//! JSON values as text and as digests, with their numbers kept as written.

use std::hash::{BuildHasher, Hash};

use crate::base::{Span, shorten, width};
use crate::formats::document::{Member, Node, Value, quoted};

#[derive(Clone, Copy)]
pub(crate) enum Layout<'a> {
    /// No spaces.
    Tight,
    /// One line, with a space after each comma and colon.
    Line,
    /// One item a line. `margin` is the line ending and indentation of the value's own line.
    Indented { margin: &'a str, step: &'a str },
}

pub(crate) fn written(node: &Node, layout: Layout<'_>) -> String {
    let mut text = String::new();
    Writer { text: &mut text, layout, sorted: false, number: &|digits, _| digits.to_owned() }.write(node, 0);
    text
}

/// One text for all values that differ only in the order of keys. `number` also learns whether it is nested.
pub(crate) fn normalised(node: &Node, number: &dyn Fn(&str, bool) -> String) -> String {
    let mut text = String::new();
    Writer { text: &mut text, layout: Layout::Tight, sorted: true, number }.write(node, 0);
    text
}

/// For messages.
pub(crate) fn brief(node: &Node) -> String {
    shorten(&written(node, Layout::Line), width::VALUE)
}

struct Writer<'a> {
    text: &'a mut String,
    layout: Layout<'a>,
    sorted: bool,
    number: &'a dyn Fn(&str, bool) -> String,
}

impl Writer<'_> {
    fn write(&mut self, node: &Node, depth: usize) {
        match &node.value {
            Value::Null => self.text.push_str("null"),
            Value::Bool(truth) => self.text.push_str(if *truth { "true" } else { "false" }),
            Value::Number(digits) => self.text.push_str(&(self.number)(digits, depth > 0)),
            Value::String(text) => self.text.push_str(&quoted(text)),
            Value::Array(items) => self.sequence(['[', ']'], items.iter().map(|item| (None, item)).collect(), depth),
            Value::Object(members) => {
                let mut members: Vec<_> = members.iter().map(|member| (Some(&*member.key), &member.node)).collect();
                if self.sorted {
                    members.sort_unstable_by_key(|(key, _)| *key);
                }
                self.sequence(['{', '}'], members, depth);
            }
        }
    }

    fn sequence(&mut self, [open, close]: [char; 2], items: Vec<(Option<&str>, &Node)>, depth: usize) {
        self.text.push(open);
        for (index, (key, node)) in items.iter().enumerate() {
            if index > 0 {
                self.text.push_str(if matches!(self.layout, Layout::Line) { ", " } else { "," });
            }
            self.break_line(depth + 1);
            if let Some(key) = key {
                self.text.push_str(&quoted(key));
                self.text
                    .push_str(if matches!(self.layout, Layout::Tight) { ":" } else { ": " });
            }
            self.write(node, depth + 1);
        }
        if !items.is_empty() {
            self.break_line(depth);
        }
        self.text.push(close);
    }

    fn break_line(&mut self, depth: usize) {
        if let Layout::Indented { margin, step } = self.layout {
            self.text.push_str(margin);
            self.text.extend(std::iter::repeat_n(step, depth));
        }
    }
}

pub(crate) fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// Whatever the order of keys.
pub(crate) fn digest_of(node: &Node) -> u64 {
    match &node.value {
        Value::Null => digest(0),
        Value::Bool(truth) => digest((1, truth)),
        Value::Number(digits) => digest((2, digits)),
        Value::String(text) => digest((3, text)),
        Value::Array(items) => items.iter().fold(digest(4), |sum, item| digest((sum, digest_of(item)))),
        Value::Object(members) => members
            .iter()
            .map(|member| digest((&member.key, digest_of(&member.node))))
            .fold(5, u64::wrapping_add),
    }
}

/// A value that is written nowhere yet.
pub(crate) fn made(value: Value) -> Node {
    Node { span: Span::default(), value }
}

pub(crate) fn made_text(text: &str) -> Node {
    made(Value::String(text.into()))
}

pub(crate) fn made_member(key: &str, node: Node) -> Member {
    Member { key: key.into(), key_span: Span::default(), node }
}
