//! Resolves type names as the registry does, which is simpler and laxer than protoc.

use foldhash::{HashMap, HashMapExt};

use super::builtin;
use crate::base::Profile;
use crate::formats::protobuf::model::{EnumId, MessageId, Target, Unit};
use crate::formats::protobuf::syntax::Form;

/// The tree of packages and types. A scope is an index into it, and scope 0 is the root.
struct Scopes<'a> {
    children: HashMap<(usize, &'a str), usize>,
    parents: Vec<usize>,
    /// The types whose full name each scope is. Several files may define one.
    types: Vec<Vec<Target>>,
}

/// The target of each type name of each file. `order` lists each file after those that it imports.
pub(super) fn resolve(units: &[Unit], order: &[usize], profile: Profile) -> Vec<Vec<Option<Target>>> {
    let mut scopes = Scopes { children: HashMap::new(), parents: vec![0], types: vec![Vec::new()] };
    let declared: Vec<_> = units
        .iter()
        .enumerate()
        .map(|(index, unit)| scopes.declare(index, unit))
        .collect();
    let reach = Reach::of(units, order);
    let mut targets = Vec::with_capacity(units.len());
    for (index, (unit, (package, blocks))) in units.iter().zip(&declared).enumerate() {
        // The registry sees every direct and indirect reference and every built-in, imported or not.
        let is_visible = |target: &&Target| units[target.unit()].builtin || reach.holds(index, target.unit());
        let precedence = |target: &&Target| Precedence::of(&units[target.unit()], target.unit() == index, profile);
        let choose = |types: &[Target]| types.iter().rev().filter(is_visible).min_by_key(precedence).copied();
        let uses = unit.file.type_names.iter().map(|used| {
            let scope = used.scope.map_or(*package, |block| blocks[block]);
            scopes.find(scope, used.name.text(unit.text()), choose)
        });
        targets.push(uses.collect());
    }
    targets
}

/// Which of several files that define one name is taken: the first of these.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    SameFile,
    Import,
    BuiltIn,
    CopyOfBuiltIn,
}

impl Precedence {
    fn of(unit: &Unit, is_same_file: bool, profile: Profile) -> Self {
        if is_same_file {
            Self::SameFile
        } else if unit.builtin {
            Self::BuiltIn
        } else if unit.has_builtin_path || !profile.has(builtin::BEATS_COPIES) {
            Self::Import
        } else {
            // Where no built-in has the name, all imports are alike in this.
            Self::CopyOfBuiltIn
        }
    }
}

impl<'a> Scopes<'a> {
    fn child(&mut self, parent: usize, name: &'a str) -> usize {
        *self.children.entry((parent, name)).or_insert_with(|| {
            self.parents.push(parent);
            self.types.push(Vec::new());
            self.parents.len() - 1
        })
    }

    /// Adds a file's types. Returns the scope of its package, and of each of its blocks.
    fn declare(&mut self, unit_index: usize, unit: &'a Unit) -> (usize, Vec<usize>) {
        let package = unit
            .package()
            .split_terminator('.')
            .fold(0, |scope, part| self.child(scope, part));
        let mut blocks: Vec<usize> = Vec::with_capacity(unit.file.messages.len());
        for (index, message) in unit.file.messages.iter().enumerate() {
            let mut scope = message.parent.map_or(package, |parent| blocks[parent]);
            if !matches!(message.form, Form::Map | Form::Extend(_)) {
                scope = self.child(scope, unit.slice(message.name));
                self.define(scope, Target::Message(MessageId { unit: unit_index, index }));
            }
            blocks.push(scope);
        }
        for (index, declared) in unit.file.enums.iter().enumerate() {
            let scope = self.child(declared.parent.map_or(package, |parent| blocks[parent]), unit.slice(declared.name));
            self.define(scope, Target::Enum(EnumId { unit: unit_index, index }));
        }
        (package, blocks)
    }

    /// Of a name that one file repeats, the last counts, but a message beats an enum.
    fn define(&mut self, scope: usize, target: Target) {
        let types = &mut self.types[scope];
        match (types.last(), target) {
            (Some(Target::Message(message)), Target::Enum(declared)) if message.unit == declared.unit => {}
            _ => {
                types.pop_if(|last| last.unit() == target.unit());
                types.push(target);
            }
        }
    }

    /// Tries the whole name under `scope`, then under each scope around it.
    fn find(&self, scope: usize, name: &str, choose: impl Fn(&[Target]) -> Option<Target>) -> Option<Target> {
        let (scope, name) = name.strip_prefix('.').map_or((scope, name), |absolute| (0, absolute));
        std::iter::successors(Some(scope), |&scope| (scope != 0).then(|| self.parents[scope])).find_map(|scope| {
            let named = name
                .split('.')
                .try_fold(scope, |scope, part| self.children.get(&(scope, part)).copied())?;
            choose(&self.types[named])
        })
    }
}

/// One bit for each pair of files: whether the first is the second or imports it, however indirectly.
struct Reach {
    row_words: usize,
    bits: Vec<u64>,
}

impl Reach {
    fn of(units: &[Unit], order: &[usize]) -> Self {
        let row_words = units.len().div_ceil(64);
        let mut bits = vec![0; row_words * units.len()];
        for &unit in order {
            bits[unit * row_words + unit / 64] |= 1 << (unit % 64);
            for imported in units[unit].imports.iter().flatten() {
                for word in 0..row_words {
                    bits[unit * row_words + word] |= bits[imported * row_words + word];
                }
            }
        }
        Self { row_words, bits }
    }

    fn holds(&self, from: usize, to: usize) -> bool {
        self.bits[from * self.row_words + to / 64] & (1 << (to % 64)) != 0
    }
}
