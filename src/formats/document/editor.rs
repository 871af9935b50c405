//! Text edits to a JSON or YAML file that keep its layout.

use std::sync::Arc;

use super::json::{self, Dialect};
use super::literal::{self, Layout};
use super::{Member, Node, Value, quoted, yaml};
use crate::base::finding::Edit;
use crate::base::{Source, Span};

#[derive(Clone, Copy)]
pub(crate) struct Editor<'a> {
    source: &'a Arc<Source>,
    is_yaml: bool,
}

impl<'a> Editor<'a> {
    /// Also for the lists and literals of Avro IDL, which are written as JSON's are.
    pub(crate) fn json(source: &'a Arc<Source>) -> Self {
        Self { source, is_yaml: false }
    }

    pub(crate) fn yaml(source: &'a Arc<Source>) -> Self {
        Self { source, is_yaml: true }
    }

    /// The JSON value at `span`, read again, for a model that keeps places and not the tree.
    pub(crate) fn node_at(&self, span: Span, dialect: Dialect) -> Option<Node> {
        let mut node = json::parse(self.text(span), dialect).ok()?;
        shift(&mut node, span.start());
        Some(node)
    }

    /// Replaces the value of `key` with the JSON text `value`, or else adds it after the member `after` or the last.
    pub(crate) fn set_member(&self, object: &Node, key: &str, value: &str, after: Option<&str>) -> Option<Edit> {
        if let Some(old) = object.get(key) {
            return Some(self.edit(old.span, value.to_owned()));
        }
        let members = object.as_object()?;
        let last = members.len().checked_sub(1)?;
        let position = members.iter().position(|member| Some(&*member.key) == after).unwrap_or(last);
        let anchor = &members[position];
        let neighbours: Vec<Span> = members
            .iter()
            .skip(position.saturating_sub(1))
            .take(2)
            .map(Member::span)
            .collect();
        let written_colon = self.text(Span::new(anchor.key_span.end(), anchor.node.span.start()));
        let colon = if written_colon.trim_matches(' ') == ":" { written_colon } else { ": " };
        let text = format!("{}{}{colon}{value}", self.separator(&neighbours), quoted(key));
        Some(self.edit(Span::at(anchor.node.span.end()), text))
    }

    /// Adds `text` after the last of `items`, which are a list with commas.
    pub(crate) fn append_text(&self, items: &[Span], text: &str) -> Option<Edit> {
        Some(self.edit(Span::at(items.last()?.end()), format!("{}{text}", self.separator(items))))
    }

    /// The comma and white space that the author puts between the last two of `items`.
    pub(crate) fn separator(&self, items: &[Span]) -> &'a str {
        let Some([before, last]) = items.last_chunk() else { return ", " };
        let between = self.text(Span::new(before.end(), last.start()));
        if between.trim() == "," { between } else { ", " }
    }

    /// Removes one of `items`, which are a list with commas, with the comma on one side of it.
    pub(crate) fn remove_text(&self, items: &[Span], index: usize) -> Option<Edit> {
        let item = *items.get(index)?;
        let removed = match (index.checked_sub(1), items.get(index + 1)) {
            (Some(before), _) => Span::new(items[before].end(), item.end()),
            (None, Some(after)) => Span::new(item.start(), after.start()),
            (None, None) => item,
        };
        Some(self.edit(removed, String::new()))
    }

    pub(crate) fn replace(&self, old: &Node, new: &Node) -> Edit {
        let start = old.span.start();
        let text = if self.is_block(old) && new.as_object().is_some_and(|members| !members.is_empty()) {
            block(new, &self.margin_at(start))
        } else if self.is_yaml || !self.text(old.span).contains(['\n', '\r']) {
            self.in_line(new)
        } else {
            self.indented(new, start)
        };
        self.edit(old.span, text)
    }

    pub(crate) fn add_member(&self, object: &Node, member: Member) -> Option<Edit> {
        let last = object.as_object()?.iter().map(Member::span).max();
        self.append(object, last, Value::Object(vec![member]))
    }

    pub(crate) fn add_items(&self, array: &Node, items: Vec<Node>) -> Option<Edit> {
        self.append(array, array.as_array()?.last().map(|item| item.span), Value::Array(items))
    }

    /// Removes the item at `index`, with its comma or its line.
    pub(crate) fn remove_item(&self, array: &Node, index: usize) -> Option<Edit> {
        let spans: Vec<Span> = array.as_array()?.iter().map(|item| item.span).collect();
        self.remove(array, &spans, index)
    }

    pub(crate) fn remove_member(&self, object: &Node, key: &str) -> Option<Edit> {
        let members = object.as_object()?;
        let spans: Vec<Span> = members.iter().map(Member::span).collect();
        self.remove(object, &spans, members.iter().position(|member| &*member.key == key)?)
    }

    pub(crate) fn rename(&self, key: Span, name: &str) -> Edit {
        self.edit(
            key,
            if self.is_yaml && !self.text(key).starts_with('"') {
                name.to_owned()
            } else {
                quoted(name)
            },
        )
    }

    fn remove(&self, whole: &Node, spans: &[Span], index: usize) -> Option<Edit> {
        let item = *spans.get(index)?;
        let before = index.checked_sub(1).and_then(|index| spans.get(index));
        let (start, end) = match (before, spans.get(index + 1)) {
            // In block style a comment belongs to the line that it ends.
            (Some(before), _) if self.is_block(whole) => (self.line_end(before.end()), self.line_end(item.end())),
            (Some(before), _) => (before.end(), item.end()),
            (None, Some(after)) => (item.start(), after.start()),
            (None, None) => return None,
        };
        // YAML aliases and repeated keys can put a value outside the text of its parent.
        (whole.span.start() <= start && start < end).then(|| self.edit(Span::new(start, end), String::new()))
    }

    /// Adds the contents of `more` after the last member or item of `whole`, which is written at `last`.
    fn append(&self, whole: &Node, last: Option<Span>, more: Value) -> Option<Edit> {
        let more = literal::made(more);
        let Some(last) = last else { return Some(self.edit(whole.span, self.in_line(&more))) };
        if last.start() < whole.span.start() || last.end() > whole.span.end() {
            return None;
        }
        if self.is_block(whole) {
            let line = self.source.line(self.source.line_of(last.start()));
            let margin = match more.as_array() {
                Some(_) => self.margin_at(line.start() + self.text(Span::new(line.start(), last.start())).rfind('-')?),
                None => self.margin_at(last.start()),
            };
            return Some(self.edit(Span::at(self.line_end(last.end())), format!("{margin}{}", block(&more, &margin))));
        }
        let on_own_line = self.source.line_of(last.start()) != self.source.line_of(whole.span.start());
        let keyed = more
            .as_object()
            .unwrap_or_default()
            .iter()
            .map(|member| (Some(&*member.key), &member.node));
        let mut text = String::new();
        for (key, node) in keyed.chain(more.as_array().unwrap_or_default().iter().map(|item| (None, item))) {
            let space = if self.is_tight() { "" } else { " " };
            let key = key.map(|key| format!("{}:{space}", quoted(key))).unwrap_or_default();
            let gap = if on_own_line { self.line_margin(last.start()) } else { space.to_owned() };
            let is_spread = on_own_line && self.text(last).contains(['\n', '\r']);
            let value = if is_spread { self.indented(node, last.start()) } else { self.in_line(node) };
            text.push_str(&format!(",{gap}{key}{value}"));
        }
        Some(self.edit(Span::at(last.end()), text))
    }

    fn is_block(&self, node: &Node) -> bool {
        self.is_yaml
            && matches!(node.value, Value::Array(_) | Value::Object(_))
            && !self.text(node.span).starts_with(['[', '{', '*'])
    }

    fn is_tight(&self) -> bool {
        !self.is_yaml && !self.source.text.contains("\": ")
    }

    fn in_line(&self, node: &Node) -> String {
        literal::written(node, if self.is_tight() { Layout::Tight } else { Layout::Line })
    }

    /// `node` over several lines, for a place on the line that holds `offset`.
    fn indented(&self, node: &Node, offset: usize) -> String {
        let step = self
            .source
            .lines()
            .map(indentation)
            .find(|step| !step.is_empty())
            .unwrap_or("  ");
        literal::written(node, Layout::Indented { margin: &self.line_margin(offset), step })
    }

    /// A line ending and the indentation of the line that holds `offset`.
    fn line_margin(&self, offset: usize) -> String {
        let line = self.text(self.source.line(self.source.line_of(offset)));
        format!("{}{}", self.source.newline(), indentation(line))
    }

    /// A line ending and spaces up to the column of `offset`.
    fn margin_at(&self, offset: usize) -> String {
        format!("{}{}", self.source.newline(), " ".repeat(self.source.column_of(offset) - 1))
    }

    fn line_end(&self, offset: usize) -> usize {
        self.source.line(self.source.line_of(offset)).end()
    }

    fn text(&self, span: Span) -> &'a str {
        self.source.text.get(span.range()).unwrap_or_default()
    }

    fn edit(&self, span: Span, text: String) -> Edit {
        Edit { at: self.source.at(span), text }
    }
}

fn shift(node: &mut Node, offset: usize) {
    let shifted = |span: Span| Span::new(span.start() + offset, span.end() + offset);
    node.span = shifted(node.span);
    match &mut node.value {
        Value::Array(items) => items.iter_mut().for_each(|item| shift(item, offset)),
        Value::Object(members) => {
            for member in members {
                member.key_span = shifted(member.key_span);
                shift(&mut member.node, offset);
            }
        }
        _ => {}
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// YAML in block style. `margin` starts each line but the first.
fn block(node: &Node, margin: &str) -> String {
    let inner = format!("{margin}  ");
    let lines: Vec<String> = match &node.value {
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|item| format!("- {}", block(item, &inner))).collect()
        }
        Value::Object(members) if !members.is_empty() => (members.iter())
            .map(|Member { key, node, .. }| {
                let nests = node
                    .as_array()
                    .map(<[_]>::len)
                    .or(node.as_object().map(<[_]>::len))
                    .is_some_and(|length| length > 0);
                format!("{}:{}{}", scalar(key), if nests { &inner } else { " " }, block(node, &inner))
            })
            .collect(),
        Value::String(text) => return scalar(text),
        _ => return literal::written(node, Layout::Line),
    };
    lines.join(margin)
}

/// Unquoted where every YAML reader, of version 1.1 too, takes it for the same text.
fn scalar(text: &str) -> String {
    let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '$')
        && text
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "_-$".contains(character));
    let is_boolean = ["y", "n", "yes", "no", "on", "off"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(text));
    if is_word && !is_boolean && matches!(yaml::plain_value(text), Value::String(_)) {
        text.to_owned()
    } else {
        quoted(text)
    }
}
