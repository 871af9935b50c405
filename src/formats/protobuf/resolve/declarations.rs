//! The types that one file declares, by scope and name. It depends on the file alone, so it is made once.

use foldhash::HashMap;

use crate::base::Span;
use crate::formats::protobuf::model::{EnumId, MessageId, Target};
use crate::formats::protobuf::syntax::{File, Form};

/// The file's package, or the messages of one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Scope {
    Package,
    /// The first block that has the name. The registry lets a nested name repeat, and joins what they hold.
    Message(usize),
}

pub(super) struct Declarations {
    /// Sorted by scope and name.
    types: Vec<Declared>,
    /// The scope inside each block.
    blocks: Vec<Scope>,
}

struct Declared {
    scope: Scope,
    name: Span,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Message(usize),
    Enum(usize),
}

impl Declarations {
    pub(super) fn of(file: &File, text: &str) -> Self {
        let mut by_name: HashMap<(Scope, &str), (Declared, Scope)> = HashMap::default();
        let mut blocks: Vec<Scope> = Vec::with_capacity(file.messages.len());
        for (index, message) in file.messages.iter().enumerate() {
            let scope = message.parent.map_or(Scope::Package, |parent| blocks[parent]);
            if matches!(message.form, Form::Map | Form::Extend(_)) {
                blocks.push(scope);
                continue;
            }
            // Of a name that is repeated, the last counts.
            let key = (scope, &text[message.name.range()]);
            let inside = by_name.get(&key).map_or(Scope::Message(index), |(_, inside)| *inside);
            by_name.insert(key, (Declared { scope, name: message.name, kind: Kind::Message(index) }, inside));
            blocks.push(inside);
        }
        // But a message beats an enum (corpus: `minimal-nested-name-clash`).
        for (index, declared) in file.enums.iter().enumerate().rev() {
            let scope = declared.parent.map_or(Scope::Package, |parent| blocks[parent]);
            let entry = by_name.entry((scope, &text[declared.name.range()]));
            entry.or_insert((Declared { scope, name: declared.name, kind: Kind::Enum(index) }, scope));
        }
        let mut types: Vec<_> = by_name.into_values().map(|(declared, _)| declared).collect();
        types.sort_unstable_by_key(|declared| (declared.scope, &text[declared.name.range()]));
        Self { types, blocks }
    }

    pub(super) fn scope_inside(&self, block: usize) -> Scope {
        self.blocks[block]
    }

    /// The type that the dotted `name` leads to from `scope`. Its unit is left at 0.
    pub(super) fn find(&self, text: &str, mut scope: Scope, name: &str) -> Option<Target> {
        let mut target = None;
        for part in name.split('.') {
            if let Some(Target::Enum(_)) = target {
                return None;
            }
            let key = |declared: &Declared| (declared.scope, &text[declared.name.range()]);
            let position = self.types.binary_search_by_key(&(scope, part), key).ok()?;
            target = Some(match self.types[position].kind {
                Kind::Message(index) => {
                    scope = self.blocks[index];
                    Target::Message(MessageId { unit: 0, index })
                }
                Kind::Enum(index) => Target::Enum(EnumId { unit: 0, index }),
            });
        }
        target
    }
}
