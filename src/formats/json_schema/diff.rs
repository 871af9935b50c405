//! Every change between two documents, in plain words.

use foldhash::HashMap;

use crate::base::finding::Difference;
use crate::formats::document::literal::{self, brief};
use crate::formats::document::{Member, Node};
use crate::formats::json_schema::model::naming::{at_place, joined};
use crate::formats::json_schema::syntax::keyword::Keyword;

pub(super) fn between(old: &Node, new: &Node) -> Vec<Difference> {
    let mut differences = Differences(Vec::new());
    differences.schema("", old, new);
    differences.0
}

struct Differences(Vec<Difference>);

impl Differences {
    fn note(&mut self, path: &str, description: String) {
        self.0.push(Difference { path: path.to_owned(), description });
    }

    fn schema(&mut self, path: &str, old: &Node, new: &Node) {
        let (Some(before), Some(after)) = (old.as_object(), new.as_object()) else {
            if !same(old, new) {
                self.note(path, format!("changed the schema {} from {} to {}", at_place(path), brief(old), brief(new)));
            }
            return;
        };
        for (key, old, new) in paired(before, after) {
            self.keyword(path, key, old, new);
        }
    }

    fn keyword(&mut self, path: &str, key: &str, old: Option<&Node>, new: Option<&Node>) {
        use Keyword::*;
        let keyword = Keyword::named(if key == "definitions" { "$defs" } else { key });
        let members = [old, new].map(|side| side.map_or(Some(&[][..]), Node::as_object));
        let items = [old, new].map(|side| side.map_or(Some(&[][..]), Node::as_array));
        let objects = old
            .zip(new)
            .filter(|(old, new)| old.as_object().is_some() && new.as_object().is_some());
        let noted = self.0.len();
        match (keyword, members, items, objects) {
            (Some(Properties), [Some(old), Some(new)], ..) => self.named(path, "property", old, new),
            (Some(PatternProperties), [Some(old), Some(new)], ..) => self.named(path, "property pattern", old, new),
            (Some(Defs), [Some(old), Some(new)], ..) => self.named(path, "definition", old, new),
            (Some(Required), _, [Some(old), Some(new)], _) => {
                for (names, others, state) in [(new, old, "required"), (old, new, "optional")] {
                    for name in only_in(names, others).into_iter().filter_map(Node::as_str) {
                        let name = joined(path.to_owned(), name);
                        self.note(&name, format!("made `{name}` {state}"));
                    }
                }
            }
            (Some(Enum), _, [Some(before), Some(after)], _) if old.is_some() && new.is_some() => {
                for (values, others, verb) in [(after, before, "added"), (before, after, "removed")] {
                    for value in only_in(values, others) {
                        self.note(path, format!("{verb} enum value {} {}", brief(value), at_place(path)));
                    }
                }
            }
            (Some(AllOf | AnyOf | OneOf), _, [Some(before), Some(after)], _) if old.is_some() && new.is_some() => {
                self.branches(path, key, only_in(before, after), only_in(after, before));
            }
            (Some(Items | AdditionalItems), .., Some((old, new))) => self.schema(&format!("{path}[]"), old, new),
            (Some(AdditionalProperties), .., Some((old, new))) => self.schema(&joined(path.to_owned(), "*"), old, new),
            _ => {}
        }
        if self.0.len() > noted {
            return;
        }
        let place = at_place(path);
        let description = match (old, new) {
            (Some(old), Some(new)) if same(old, new) => return,
            (Some(old), Some(new)) if brief(old) == brief(new) || key == "description" => {
                format!("changed `{key}` {place}")
            }
            (Some(old), Some(new)) => format!("changed `{key}` from {} to {} {place}", brief(old), brief(new)),
            (None, Some(new)) => format!("added `{key}` {} {place}", brief(new)),
            (_, None) => format!("removed `{key}` {place}"),
        };
        self.note(path, description);
    }

    fn named(&mut self, path: &str, noun: &str, before: &[Member], after: &[Member]) {
        for (name, old, new) in paired(before, after) {
            let path = joined(path.to_owned(), name);
            match (old, new) {
                (Some(old), Some(new)) => self.schema(&path, old, new),
                (None, Some(new)) => self.note(&path, format!("added {noun} `{path}` ({})", summary(new))),
                (_, None) => self.note(&path, format!("removed {noun} `{path}`")),
            }
        }
    }

    /// Takes the branches that only one side has. They are paired in order, as far as they go.
    fn branches(&mut self, path: &str, key: &str, old: Vec<&Node>, new: Vec<&Node>) {
        for (old, new) in old.iter().zip(&new) {
            self.schema(path, old, new);
        }
        for (branches, paired, verb) in [(&new, old.len(), "added"), (&old, new.len(), "removed")] {
            for branch in branches.iter().skip(paired) {
                self.note(path, format!("{verb} `{key}` branch ({}) {}", summary(branch), at_place(path)));
            }
        }
    }
}

/// Each key of either side with its two values: the new side's keys in order, then those removed.
fn paired<'a>(old: &'a [Member], new: &'a [Member]) -> Vec<(&'a str, Option<&'a Node>, Option<&'a Node>)> {
    let mut unpaired: HashMap<&str, &Node> = old.iter().map(|member| (&*member.key, &member.node)).collect();
    let mut pairs: Vec<_> = new
        .iter()
        .map(|member| (&*member.key, unpaired.remove(&*member.key), Some(&member.node)))
        .collect();
    pairs.extend(
        old.iter()
            .filter_map(|member| Some((&*member.key, Some(unpaired.remove(&*member.key)?), None))),
    );
    pairs
}

fn only_in<'a>(nodes: &'a [Node], others: &[Node]) -> Vec<&'a Node> {
    let others: foldhash::HashSet<u64> = others.iter().map(literal::digest_of).collect();
    nodes
        .iter()
        .filter(|node| !others.contains(&literal::digest_of(node)))
        .collect()
}

fn same(old: &Node, new: &Node) -> bool {
    literal::digest_of(old) == literal::digest_of(new)
}

fn summary(schema: &Node) -> String {
    let telling = schema.get("type").or_else(|| schema.get("$ref")).unwrap_or(schema);
    telling.as_str().map_or_else(|| brief(telling), str::to_owned)
}
