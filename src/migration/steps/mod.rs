//! Applies the steps to the old schema.

mod moves;
mod values;

use foldhash::HashSet;

use super::draft::{Draft, Record};
use super::file::{Action, Step};
use super::model::Model;
use super::place::{Leaf, Place, called};
use crate::base::error::{Error, Result};
use crate::base::{Budget, Name, Value, limits, nearest};
use crate::formats::structure::PartId;
use crate::project::config::Located;

pub(super) fn apply(old: &Model<'_>, steps: &[Located<Step>]) -> Result<Draft> {
    let mut draft = Draft::Old(Leaf::new(Place::default(), old.root));
    let budget = Budget::new(limits::MIGRATION_WORK, 0);
    let mut editor = Editor { old, budget, index: 0, names_seen: Vec::new(), has_field: false, mapped: Vec::new() };
    for (index, step) in steps.iter().enumerate() {
        editor.index = index;
        editor
            .step(&mut draft, &step.value)
            .map_err(|error| error.at(step.at.clone()))?;
    }
    Ok(draft)
}

/// A value that was made up and goes nowhere is a slip, such as a misspelt name.
pub(super) fn require_placed(draft: &Draft, placed: &HashSet<usize>, steps: &[Located<Step>]) -> Result<()> {
    if let Draft::Constant { step: Some(index), .. } = draft
        && !placed.contains(index)
    {
        let step = &steps[*index];
        let message = format!("the new schema has no field {}", called(&step.value.path.join(".")));
        return Err(Error::config(message)
            .at(step.at.clone())
            .help("correct the name, or remove the step"));
    }
    draft
        .children()
        .into_iter()
        .try_for_each(|child| require_placed(child, placed, steps))
}

struct Editor<'a> {
    old: &'a Model<'a>,
    budget: Budget,
    /// The position of the step.
    index: usize,
    /// The fields that stand where a name of the step's path was looked for in vain.
    names_seen: Vec<(Name, Name)>,
    has_field: bool,
    /// The keys of a `map` that some value can have.
    mapped: Vec<String>,
}

/// Edits a draft, and says whether the step applied to it.
type Edit<'e, 'a, T> = &'e mut dyn FnMut(&mut Editor<'a>, &mut T) -> Result<bool>;

impl<'a> Editor<'a> {
    fn step(&mut self, message: &mut Draft, step: &Step) -> Result<()> {
        (self.names_seen, self.has_field, self.mapped) = Default::default();
        let path = &step.path[..];
        let has_applied = match &step.action {
            Action::Move(to) => self.relocate(message, path, to)?,
            Action::Set(value) => self.assign(message, path, &mut |editor, field| {
                *field = editor.constant(value);
                Ok(true)
            })?,
            Action::Fill(value) => {
                self.assign(message, path, &mut |editor, field| editor.fill(field, value).map(|()| true))?
            }
            Action::Drop => {
                let (parents, name) = path.split_at(path.len() - 1);
                self.records_at(message, parents, &mut |editor, record| Ok(editor.take(record, name)?.is_some()))?
            }
            Action::Map(values) => self.values_at(message, path, &mut |editor, draft| Ok(editor.map(draft, values)))?,
            Action::Scale(_) | Action::Convert => {
                self.values_at(message, path, &mut |editor, draft| editor.compute(draft, &step.action))?
            }
        };
        let field = called(&path.join("."));
        if let (Action::Map(values), true) = (&step.action, self.has_field)
            && let Some((key, _)) = values.iter().find(|(key, _)| !self.mapped.contains(key))
        {
            return Err(
                Error::config(format!("{field} never has the value `{key}`")).help("correct the key, or remove it")
            );
        }
        match (has_applied, self.has_field) {
            (true, _) => Ok(()),
            (false, false) => Err(self.unknown(&field)),
            (false, true) if step.action == Action::Convert => {
                Err(Error::config(format!("{field} is neither a number nor text")).help("`map` changes other values"))
            }
            (false, true) => Err(Error::config(format!("{field} is not a number")).help("`convert` makes one of text")),
        }
    }

    fn unknown(&self, field: &str) -> Error {
        let near = self.names_seen.last().and_then(|(wanted, _)| {
            nearest(
                wanted,
                self.names_seen
                    .iter()
                    .filter(|(missed, _)| missed == wanted)
                    .map(|(_, name)| &**name),
            )
        });
        let hint = near.map(|near| format!("did you mean `{near}`? ")).unwrap_or_default();
        Error::config(format!("the message has no field {field} at this step"))
            .help(hint + "steps run in order, so after a `move` a field goes by its new name")
    }

    /// Offers `edit` the draft, or else each thing that it may turn out to be or to hold in a list or map. An old
    /// value is opened only where the edit applies. `trail` ends the descent into a list that holds itself.
    fn descend(&mut self, draft: &mut Draft, trail: &mut Vec<PartId>, edit: Edit<'_, 'a, Draft>) -> Result<bool> {
        self.spend()?;
        match draft {
            Draft::Cases(cases) => {
                let mut has_applied = false;
                for (_, case) in cases {
                    has_applied |= self.descend(case, trail, edit)?;
                }
                Ok(has_applied)
            }
            Draft::Items { item, .. } => self.descend(item, trail, edit),
            Draft::Old(leaf) if trail.contains(&leaf.part) => Ok(false),
            Draft::Old(leaf) => {
                let Some(mut opened) = Draft::open(leaf, self.old) else { return edit(self, draft) };
                trail.push(leaf.part);
                let has_applied = self.descend(&mut opened, trail, edit)?;
                trail.pop();
                if has_applied {
                    *draft = opened;
                }
                Ok(has_applied)
            }
            Draft::Absent | Draft::Constant { .. } | Draft::Record(_) => edit(self, draft),
        }
    }

    fn records_at(&mut self, draft: &mut Draft, path: &[Name], edit: Edit<'_, 'a, Record>) -> Result<bool> {
        self.descend(draft, &mut Vec::new(), &mut |editor, draft| {
            let Draft::Record(record) = draft else { return Ok(false) };
            let Some((name, rest)) = path.split_first() else { return edit(editor, record) };
            match editor.find(record, name) {
                Some(position) => editor.records_at(&mut record.members[position].draft, rest, edit),
                None => Ok(false),
            }
        })
    }

    fn values_at(&mut self, draft: &mut Draft, path: &[Name], edit: Edit<'_, 'a, Draft>) -> Result<bool> {
        let (parents, name) = path.split_at(path.len() - 1);
        self.records_at(draft, parents, &mut |editor, record| {
            let Some(position) = editor.find(record, &name[0]) else { return Ok(false) };
            editor.has_field = true;
            editor.descend(&mut record.members[position].draft, &mut Vec::new(), edit)
        })
    }

    /// Edits the field at `path`, which is first added, with the records on its way, if there is none.
    fn assign(&mut self, draft: &mut Draft, path: &[Name], edit: Edit<'_, 'a, Draft>) -> Result<bool> {
        let Some((name, rest)) = path.split_first() else { return edit(self, draft) };
        self.records_at(draft, &[], &mut |editor, record| {
            let position = record.position(name).unwrap_or(record.members.len());
            if position == record.members.len() {
                record.push(name, if rest.is_empty() { Draft::Absent } else { Draft::Record(Record::default()) });
            }
            editor.assign(&mut record.members[position].draft, rest, edit)
        })
    }

    fn find(&mut self, record: &Record, name: &Name) -> Option<usize> {
        let position = record.position(name);
        if position.is_none() {
            self.names_seen
                .extend(record.members.iter().map(|member| (name.clone(), member.name.clone())));
        }
        position
    }

    fn constant(&self, value: &Value) -> Draft {
        Draft::Constant { value: value.clone(), step: Some(self.index) }
    }

    fn spend(&mut self) -> Result<()> {
        self.budget.step().map_err(|_| {
            Error::config(format!("the steps touch more places than the limit of {}", limits::MIGRATION_WORK))
                .help("split the migration")
        })
    }
}
