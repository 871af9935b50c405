//! Who sends and reads what, as Mermaid, Graphviz's DOT or JSON. Names come from users' files, and stay text.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::pretty_json;
use crate::base::{is_control_or_bidi, shorten, width};
use crate::check::report::SubjectReport;

const FIELDS_NAMED: usize = 4;
const CONSUMERS_DRAWN: usize = 12;
const BROKEN_COLOUR: &str = "#cf222e";

#[derive(Default)]
pub(crate) struct Diagram {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    node_positions: HashMap<(NodeKind, String), usize>,
    linked: HashSet<(usize, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum NodeKind {
    Producer,
    Topic,
    Subject,
    SharedType,
    Consumer,
}

#[derive(Serialize)]
struct Node {
    id: usize,
    kind: NodeKind,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip)]
    is_broken: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Relation {
    Sends,
    Carries,
    UsedBy,
    ReadBy,
    ReceivedBy,
    /// Only in the picture of a break.
    Breaks,
    Spares,
}

#[derive(Serialize)]
struct Edge {
    from: usize,
    to: usize,
    relation: Relation,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fields: Vec<String>,
}

impl Diagram {
    /// One for each kind, name and path.
    pub(crate) fn node(&mut self, kind: NodeKind, name: &str, path: Option<String>) -> usize {
        let key = (kind, format!("{name}\0{}", path.as_deref().unwrap_or_default()));
        *self.node_positions.entry(key).or_insert_with(|| {
            self.nodes
                .push(Node { id: self.nodes.len(), kind, name: name.to_owned(), path, is_broken: false });
            self.nodes.len() - 1
        })
    }

    pub(crate) fn edge(&mut self, from: usize, to: usize, relation: Relation, fields: Vec<String>) {
        if self.linked.insert((from, to)) {
            self.edges.push(Edge { from, to, relation, fields });
        }
    }

    /// The topic that carries a subject.
    pub(crate) fn carrier_of(&self, subject: usize) -> Option<usize> {
        let mut edges = self.edges.iter();
        Some(
            edges
                .find(|edge| edge.to == subject && edge.relation == Relation::Carries)?
                .from,
        )
    }

    /// Who is hit by the change of one subject. `None` if nobody is.
    pub(super) fn of_break(subject: &SubjectReport) -> Option<Self> {
        let mut consumers: Vec<_> = subject.consumers.iter().collect();
        consumers.sort_by_key(|consumer| !consumer.is_affected());
        consumers.first().filter(|first| first.is_affected())?;
        let mut diagram = Self::default();
        let changed = diagram.node(NodeKind::Subject, &subject.name, None);
        for consumer in consumers.into_iter().take(CONSUMERS_DRAWN) {
            let node = diagram.node(NodeKind::Consumer, &consumer.name, None);
            diagram.nodes[node].is_broken = consumer.is_affected();
            let relation = if consumer.is_affected() { Relation::Breaks } else { Relation::Spares };
            let fields = consumer.broken_fields.iter().filter(|field| !field.is_empty());
            diagram.edge(changed, node, relation, fields.cloned().collect());
        }
        Some(diagram)
    }

    pub(crate) fn mermaid(&self) -> String {
        let mut text = "flowchart LR\n".to_owned();
        for Node { id, kind, name, .. } in &self.nodes {
            let (open, close) = match kind {
                NodeKind::Producer | NodeKind::Consumer => ("([", "])"),
                NodeKind::Topic => ("[(", ")]"),
                NodeKind::Subject => ("[", "]"),
                NodeKind::SharedType => ("{{", "}}"),
            };
            text += &format!("  n{id}{open}\"{}\"{close}\n", mermaid_text(name));
        }
        for edge in &self.edges {
            let arrow = match edge.relation {
                Relation::UsedBy | Relation::Spares => "-.->",
                Relation::Breaks => "==>",
                _ => "-->",
            };
            text += &format!("  n{} {arrow}|\"{}\"| n{}\n", edge.from, mermaid_text(&edge.label()), edge.to);
        }
        for node in self.nodes.iter().filter(|node| node.is_broken) {
            text += &format!("  style n{} stroke:{BROKEN_COLOUR},stroke-width:3px\n", node.id);
        }
        text
    }

    pub(crate) fn dot(&self) -> String {
        let mut text = "digraph schemas {\n  rankdir=LR;\n  node [fontname=Helvetica];\n  edge [fontname=Helvetica, fontsize=10];\n".to_owned();
        for Node { id, kind, name, .. } in &self.nodes {
            let shape = match kind {
                NodeKind::Producer | NodeKind::Consumer => "ellipse",
                NodeKind::Topic => "cylinder",
                NodeKind::Subject => "box",
                NodeKind::SharedType => "hexagon",
            };
            text += &format!("  n{id} [label=\"{}\", shape={shape}];\n", dot_text(name));
        }
        for edge in &self.edges {
            let style = if edge.relation == Relation::UsedBy { ", style=dashed" } else { "" };
            text += &format!("  n{} -> n{} [label=\"{}\"{style}];\n", edge.from, edge.to, dot_text(&edge.label()));
        }
        text + "}\n"
    }

    pub(crate) fn json(&self) -> String {
        pretty_json(&serde_json::json!({"version": 1, "nodes": self.nodes, "edges": self.edges}))
    }
}

impl Edge {
    fn label(&self) -> String {
        let verb = match self.relation {
            Relation::Sends => "sends",
            Relation::Carries => "carries",
            Relation::UsedBy => "used by",
            Relation::ReadBy if self.fields.is_empty() => "read by",
            Relation::ReadBy => "reads",
            Relation::ReceivedBy => "received by",
            Relation::Breaks => "breaks",
            Relation::Spares => "not affected",
        };
        let named = self.fields[..self.fields.len().min(FIELDS_NAMED)].join(", ");
        match self.fields.len().saturating_sub(FIELDS_NAMED) {
            0 => format!("{verb} {named}").trim_end().to_owned(),
            more => format!("{verb} {named} and {more} more"),
        }
    }
}

fn characters(text: &str) -> Vec<char> {
    let shown = shorten(if text.trim().is_empty() { "?" } else { text }, width::PATH);
    shown
        .chars()
        .map(|character| if is_control_or_bidi(character) { '\u{FFFD}' } else { character })
        .collect()
}

/// Mermaid reads HTML, Markdown, maths and its own directives even between quotes, so all but plain punctuation is
/// written as an entity.
fn mermaid_text(text: &str) -> String {
    let characters = characters(text);
    let is_in_word = |index: usize| {
        let is_letter = |index: Option<usize>| {
            index
                .and_then(|index| characters.get(index))
                .is_some_and(|next| next.is_alphanumeric())
        };
        is_letter(index.checked_sub(1)) && is_letter(Some(index + 1))
    };
    let mut escaped = String::new();
    for (index, &character) in characters.iter().enumerate() {
        if !character.is_ascii_punctuation()
            || ",/".contains(character)
            || ("-._".contains(character) && is_in_word(index))
        {
            escaped.push(character);
        } else {
            escaped += &format!("#{};", u32::from(character));
        }
    }
    escaped
}

/// Graphviz reads backslash escapes and HTML entities in a label. CI runners read `##[`.
fn dot_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in characters(text) {
        match character {
            '\\' | '"' => escaped.extend(['\\', character]),
            '&' | '#' => escaped += &format!("&#{};", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}
