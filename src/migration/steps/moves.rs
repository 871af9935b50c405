//! `move` and `drop`: taking a field out of a draft, and putting it elsewhere.

use super::Editor;
use crate::base::Name;
use crate::base::error::{Error, Result};
use crate::migration::draft::{Draft, Record};

impl Editor<'_> {
    pub(super) fn relocate(&mut self, message: &mut Draft, from: &[Name], to: &[Name]) -> Result<bool> {
        let parents = from[..from.len() - 1].iter().zip(&to[..to.len() - 1]);
        let shared = parents.take_while(|(from, to)| from == to).count();
        self.records_at(message, &from[..shared], &mut |editor, record| {
            let Some(moved) = editor.take(record, &from[shared..])? else { return Ok(false) };
            editor.put(record, &to[shared..], &moved).map(|()| true)
        })
    }

    pub(super) fn take(&mut self, record: &mut Record, path: &[Name]) -> Result<Option<Draft>> {
        let Some(position) = self.find(record, &path[0]) else { return Ok(None) };
        match &path[1..] {
            [] => Ok(Some(record.members.remove(position).draft)),
            rest => self.take_from(&mut record.members[position].draft, rest),
        }
    }

    /// What is taken keeps the conditions that it stood under.
    fn take_from(&mut self, draft: &mut Draft, path: &[Name]) -> Result<Option<Draft>> {
        self.spend()?;
        match draft {
            Draft::Absent | Draft::Constant { .. } => Ok(None),
            Draft::Record(record) => self.take(record, path),
            Draft::Items { .. } => Err(crosses_list("out of")),
            Draft::Old(leaf) => {
                let Some(mut opened) = Draft::open(leaf, self.old) else { return Ok(None) };
                let taken = self.take_from(&mut opened, path)?;
                if taken.is_some() {
                    *draft = opened;
                }
                Ok(taken)
            }
            Draft::Cases(cases) => {
                let mut taken = Vec::new();
                for (condition, case) in cases {
                    taken.push((condition.clone(), self.take_from(case, path)?));
                }
                if taken.iter().all(|(_, draft)| draft.is_none()) {
                    return Ok(None);
                }
                let cases = taken
                    .into_iter()
                    .map(|(condition, draft)| (condition, draft.unwrap_or(Draft::Absent)));
                Ok(Some(Draft::Cases(cases.collect())))
            }
        }
    }

    fn put(&mut self, record: &mut Record, path: &[Name], moved: &Draft) -> Result<()> {
        let position = record.position(&path[0]).unwrap_or(record.members.len());
        if position == record.members.len() {
            record.push(&path[0], Draft::Absent);
        }
        let field = &mut record.members[position].draft;
        match &path[1..] {
            [] if field.holds_data(self.old) => return Err(overwrites(&path[0])),
            [] => *field = moved.clone(),
            rest => self.put_into(field, &path[0], rest, moved)?,
        }
        Ok(())
    }

    /// Where the record called `name` is null or absent, one is made, so that the value is not lost.
    fn put_into(&mut self, draft: &mut Draft, name: &str, path: &[Name], moved: &Draft) -> Result<()> {
        self.spend()?;
        match draft {
            Draft::Record(record) => return self.put(record, path, moved),
            Draft::Items { .. } => return Err(crosses_list("into")),
            Draft::Cases(cases) => {
                return cases
                    .iter_mut()
                    .try_for_each(|(_, case)| self.put_into(case, name, path, moved));
            }
            Draft::Old(leaf) if !self.old.is_null(leaf.part) => {
                *draft = Draft::open(leaf, self.old).ok_or_else(|| overwrites(name))?;
            }
            Draft::Constant { .. } => return Err(overwrites(name)),
            Draft::Old(_) | Draft::Absent => *draft = Draft::Record(Record::default()),
        }
        self.put_into(draft, name, path, moved)
    }
}

fn crosses_list(direction: &str) -> Error {
    Error::config(format!("a field cannot move {direction} a list or map, which has any number of items"))
        .help("to rename a field of each item, give both paths in full: `lines.price` to `lines.cents`")
}

fn overwrites(name: &str) -> Error {
    Error::config(format!("this would overwrite `{name}`")).help("`drop` or `move` that field first")
}
