//! Which member of a draft goes into which field, and what is missing or left over.

use foldhash::HashMap;

use super::Fitter;
use crate::base::{Name, Value};
use crate::formats::Format;
use crate::formats::structure::{Field, Form, PartId};
use crate::migration::draft::{Draft, Member, Record};
use crate::migration::gap::{GapKind, Target};
use crate::migration::place::{Condition, Hop, Leaf};
use crate::migration::recipe::{Recipe, RecordRecipe};
use crate::rules::Level;

impl Fitter<'_> {
    pub(super) fn record(&mut self, record: &Record, to: PartId) -> Recipe {
        let known = self.conditions.len();
        self.conditions
            .extend(record.source.as_ref().map(|leaf| Condition::Present(leaf.place.clone())));
        let recipe = self.members(record, to);
        self.conditions.truncate(known);
        recipe
    }

    fn members(&mut self, record: &Record, to: PartId) -> Recipe {
        let target = self.new.part(to);
        self.require_proof(record.source.as_ref(), to);
        let rest = record.source.clone().filter(|leaf| self.old.part(leaf.part).domain.is_open);
        let fields = match &target.form {
            Form::Map(values) => {
                if target.domain.keys.is_some() {
                    return self.mismatch(&Draft::Record(record.clone()), to);
                }
                self.warn_of_undeclared(rest.as_ref(), Vec::new());
                let entries = self.each_member(record, |fitter, draft| fitter.optional(draft, *values));
                return match rest {
                    Some(_) => Recipe::Record(RecordRecipe { fields: entries, guards: Vec::new(), rest }),
                    None => Recipe::Map(entries),
                };
            }
            Form::Record(fields) if !fields.is_empty() || !target.domain.is_open => fields,
            _ => return self.undescribed(&Draft::Record(record.clone())),
        };
        let sources = self.sources(record, fields);
        let mut recipes = Vec::new();
        for (field, source) in fields.iter().zip(&sources) {
            let member = source.map(|position| &record.members[position]);
            let outer = std::mem::replace(&mut self.at, field.at.clone());
            self.path.push(member.map_or(&field.name, |member| &member.name).clone());
            let recipe = match member {
                Some(member) => self.field(&member.draft, field),
                None => self.unfilled(field),
            };
            recipes.push((field.name.clone(), recipe));
            self.path.pop();
            self.at = outer;
        }
        self.check_oneofs(record, fields, &sources);
        self.check_undeclared(rest.as_ref(), to);
        let mut is_taken = vec![false; record.members.len()];
        sources.iter().flatten().for_each(|&position| is_taken[position] = true);
        let left = record.members.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken);
        let guards = left.filter_map(|(member, _)| self.lost(member, record)).collect();
        Recipe::Record(RecordRecipe { fields: recipes, guards, rest })
    }

    /// For each field, the position of its member. A name comes before an alias or a number.
    fn sources(&self, record: &Record, fields: &[Field]) -> Vec<Option<usize>> {
        let members = record.members.iter().enumerate();
        let mut by_name: HashMap<&str, usize> = members.map(|(position, member)| (&*member.name, position)).collect();
        let mut sources: Vec<_> = fields.iter().map(|field| by_name.remove(&*field.name)).collect();
        let by_number: HashMap<i32, usize> = by_name
            .values()
            .filter_map(|&position| Some((record.members[position].number?, position)))
            .collect();
        for (field, source) in fields.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
            *source = match field.number {
                Some(number) => by_number.get(&number).copied(),
                None => field.aliases.iter().find_map(|alias| by_name.remove(&**alias)),
            };
        }
        sources
    }

    fn field(&mut self, draft: &Draft, field: &Field) -> Recipe {
        let is_null = match draft {
            Draft::Old(leaf) => self.old.is_null(leaf.part),
            Draft::Constant { value, .. } => *value == Value::Null,
            _ => false,
        };
        let has_no_null = self.new.format() == Format::Protobuf;
        match draft {
            Draft::Cases(cases) => self.cases(cases, |fitter, case| fitter.field(case, field)),
            Draft::Absent if self.new.format() == Format::Avro && self.new.admits_null(field.part) => {
                self.fit(&Draft::Constant { value: Value::Null, step: None }, field.part)
            }
            Draft::Absent => self
                .default(field)
                .unwrap_or_else(|| self.fail(GapKind::Empty(field.part), None)),
            _ if is_null && has_no_null && !field.is_needed => {
                if let Draft::Constant { step, .. } = draft {
                    self.placed.extend(*step);
                }
                Recipe::Absent
            }
            Draft::Old(leaf) if has_no_null && self.old.admits_null(leaf.part) => match Draft::open(leaf, self.old) {
                Some(opened) => self.field(&opened, field),
                None => self.fit(draft, field.part),
            },
            _ => self.fit(draft, field.part),
        }
    }

    /// For a value that may be left out.
    fn optional(&mut self, draft: &Draft, to: PartId) -> Recipe {
        match draft {
            Draft::Cases(cases) => self.cases(cases, |fitter, case| fitter.optional(case, to)),
            Draft::Absent => Recipe::Absent,
            _ => self.fit(draft, to),
        }
    }

    fn unfilled(&mut self, field: &Field) -> Recipe {
        self.unfilled.push(Target { path: self.path.clone(), part: field.part });
        self.default(field)
            .unwrap_or_else(|| self.fail(GapKind::Missing(field.part), None))
    }

    /// `None` if the field needs a value. A default is written out, since a client's rule gets no resolution.
    fn default(&mut self, field: &Field) -> Option<Recipe> {
        match &field.default {
            _ if field.is_needed => None,
            _ if self.new.format() != Format::Avro => Some(Recipe::Absent),
            Some(value) => Some(self.fit(&Draft::Constant { value: value.clone(), step: None }, field.part)),
            None => None,
        }
    }

    /// For a place of which the new schema says nothing.
    pub(super) fn undescribed(&mut self, draft: &Draft) -> Recipe {
        match draft {
            Draft::Absent => Recipe::Absent,
            Draft::Constant { value, step } => {
                self.placed.extend(*step);
                Recipe::Constant(value.clone())
            }
            Draft::Old(leaf) => Recipe::Cast(leaf.clone(), None),
            Draft::Cases(cases) => self.cases(cases, Self::undescribed),
            Draft::Items { source, item } => {
                Recipe::Items { source: source.clone(), item: Box::new(self.undescribed(item)) }
            }
            Draft::Record(record) => Recipe::Record(RecordRecipe {
                fields: self.each_member(record, Self::undescribed),
                guards: Vec::new(),
                rest: record.source.clone().filter(|leaf| self.old.part(leaf.part).domain.is_open),
            }),
        }
    }

    fn each_member(
        &mut self,
        record: &Record,
        mut fit: impl FnMut(&mut Self, &Draft) -> Recipe,
    ) -> Vec<(Name, Recipe)> {
        let mut recipes = Vec::new();
        for member in &record.members {
            self.path.push(member.name.clone());
            recipes.push((member.name.clone(), fit(self, &member.draft)));
            self.path.pop();
        }
        recipes
    }

    /// The guard for a member that no field takes, unless it holds nothing.
    fn lost(&mut self, member: &Member, record: &Record) -> Option<Recipe> {
        if !member.draft.holds_data(self.old) {
            return None;
        }
        let declared = record.source.iter().flat_map(|leaf| self.old.part(leaf.part).fields());
        let at = declared
            .into_iter()
            .find(|field| field.name == member.name)
            .map_or(&self.at, |field| &field.at)
            .clone();
        let outer = std::mem::replace(&mut self.at, at);
        self.path.push(member.name.clone());
        self.report(GapKind::Lost, Level::Error, member.draft.first_leaf(self.old), Vec::new());
        let guard = self.guard(&member.draft);
        self.path.pop();
        self.at = outer;
        Some(guard)
    }

    fn guard(&mut self, draft: &Draft) -> Recipe {
        match draft {
            Draft::Cases(cases) => self.cases(cases, Self::guard),
            _ if draft.holds_data(self.old) => {
                Recipe::Fail { path: self.path.join("."), reason: GapKind::Lost.predicate() }
            }
            _ => Recipe::Absent,
        }
    }

    fn check_oneofs(&mut self, record: &Record, fields: &[Field], sources: &[Option<usize>]) {
        let mut firsts: HashMap<usize, &Member> = HashMap::default();
        for (field, source) in fields.iter().zip(sources) {
            let (Some(oneof), Some(position)) = (field.oneof, source) else { continue };
            let member = &record.members[*position];
            let first = *firsts.entry(oneof).or_insert(member);
            let old_oneof = oneof_of(&member.draft);
            if first.name != member.name && (old_oneof.is_none() || old_oneof != oneof_of(&first.draft)) {
                let beside = first
                    .draft
                    .first_leaf(self.old)
                    .map(|leaf| Condition::Present(leaf.place.clone()));
                let known = self.conditions.len();
                self.conditions.extend(beside);
                self.path.push(member.name.clone());
                let kind = GapKind::Oneof { other: first.name.clone() };
                self.report(kind, Level::Error, member.draft.first_leaf(self.old), Vec::new());
                self.path.pop();
                self.conditions.truncate(known);
            }
        }
    }

    /// An undeclared property meets a closed object, or one that now declares its name.
    fn check_undeclared(&mut self, rest: Option<&Leaf>, to: PartId) {
        let Some(leaf) = rest else { return };
        let (declared, target) = (self.old.part(leaf.part).fields(), self.new.part(to));
        let added = target
            .fields()
            .iter()
            .find(|field| declared.iter().all(|old| old.name != field.name));
        match added {
            _ if !target.domain.is_open => self.warn_of_undeclared(rest, vec!["undeclared".into()]),
            Some(field) => self.warn_of_undeclared(rest, vec![field.name.clone()]),
            None => {}
        }
    }

    /// Most writers send only what they declare, and no step can name what is undeclared, so this is no error.
    fn warn_of_undeclared(&mut self, rest: Option<&Leaf>, names: Vec<Name>) {
        let Some(leaf) = rest else { return };
        let example = self.old.constraints(leaf.part).and_then(|constraints| constraints.example());
        let mut probes = Vec::new();
        if let Some(Value::Record(members)) = example {
            for name in names {
                let with = |value: Value| Value::Record([&members[..], &[(name.clone(), value)]].concat());
                probes.extend([with(Value::Bool(true)), with(Value::Integer(1))]);
            }
        }
        self.report(GapKind::Undeclared, Level::Warning, rest, probes);
    }
}

/// The old message and oneof that a member comes from.
fn oneof_of(draft: &Draft) -> Option<(&[Hop], usize)> {
    let Draft::Cases(cases) = draft else { return None };
    let (Condition::Absent(place), Draft::Absent) = cases.first()? else { return None };
    let (Hop::Field { oneof, .. }, message) = place.0.split_last()? else { return None };
    Some((message, (*oneof)?))
}
