//! Lays a draft against the new schema, which gives the recipe and the gaps.
//!
//! What the steps leave alone is carried by each format's rules: Avro's aliases, defaults and promotions, and
//! Protobuf's numbers. The names of types do not count, since no step could change them.

mod identical;
mod probes;
mod records;
mod scalars;

use foldhash::{HashMap, HashSet};

pub(super) use self::identical::Identity;
use super::draft::{Draft, Member, Record};
use super::gap::{Gap, GapKind, Target};
use super::model::Model;
use super::place::{Condition, Leaf};
use super::recipe::{Program, Recipe, Routine};
use super::scalar::symbol_of;
use crate::base::error::{Error, Result};
use crate::base::{Budget, Location, Name, Value, limits};
use crate::formats::Format;
use crate::formats::structure::{Form, PartId};
use crate::rules::Level;

pub(super) struct Fitted {
    pub(super) program: Program,
    pub(super) gaps: Vec<Gap>,
    pub(super) unfilled: Vec<Target>,
    /// The steps whose made-up values found a field.
    pub(super) placed: HashSet<usize>,
}

pub(super) fn fit<'a>(old: &'a Model<'a>, new: &'a Model<'a>, draft: &Draft) -> Result<Fitted> {
    let mut fitter = Fitter {
        old,
        new,
        identity: Identity::new(old, new),
        old_names: old
            .structure
            .parts()
            .map(|(_, part)| short_name(&part.domain.full_name))
            .collect(),
        budget: Budget::new(limits::MIGRATION_WORK, limits::COMPARISON_DEPTH),
        is_past_limit: false,
        path: Vec::new(),
        at: new.part(new.root).at.clone(),
        conditions: Vec::new(),
        gaps: Vec::new(),
        unfilled: Vec::new(),
        placed: HashSet::default(),
        routines: Vec::new(),
        reusable: HashMap::default(),
        copies: HashSet::default(),
        has_keyword: HashMap::default(),
        is_implied: false,
    };
    let main = fitter.fit(draft, new.root);
    let Fitter { gaps, unfilled, placed, routines, is_past_limit, .. } = fitter;
    if is_past_limit {
        let message = format!("the two schemas differ in more places than the limit of {}", limits::MIGRATION_WORK);
        return Err(Error::new(message).help("migrate in several smaller changes"));
    }
    Ok(Fitted { program: Program { main, routines }, gaps, unfilled, placed })
}

struct Fitter<'a> {
    old: &'a Model<'a>,
    new: &'a Model<'a>,
    identity: Identity<'a>,
    /// Those of the old schema's types, without their namespaces.
    old_names: HashSet<&'a str>,
    budget: Budget,
    is_past_limit: bool,
    /// The field that is being fitted, and where the new schema declares it.
    path: Vec<Name>,
    at: Location,
    conditions: Vec<Condition>,
    gaps: Vec<Gap>,
    unfilled: Vec<Target>,
    placed: HashSet<usize>,
    routines: Vec<Routine>,
    /// The routines that are under way or have no gap, by their old and new parts.
    reusable: HashMap<(PartId, PartId), usize>,
    /// The JSON parts whose values are valid new ones and lose nothing.
    copies: HashSet<(PartId, PartId)>,
    /// Whether a new JSON part has a keyword beyond its form. Each branch of a union is tried for each old one.
    has_keyword: HashMap<PartId, bool>,
    /// The draft lies in a JSON value that is known to be a valid new one, so only what it loses is of interest.
    is_implied: bool,
}

impl Fitter<'_> {
    fn fit(&mut self, draft: &Draft, to: PartId) -> Recipe {
        if self.budget.step().is_err() || self.budget.descend().is_err() {
            self.is_past_limit = true;
            return Recipe::Absent;
        }
        let recipe = match draft {
            Draft::Cases(cases) => self.cases(cases, |fitter, case| fitter.fit(case, to)),
            Draft::Old(leaf) if leaf.operations.is_empty() => self.untouched(leaf, to),
            _ => self.single(draft, to),
        };
        self.budget.ascend();
        recipe
    }

    fn cases(&mut self, cases: &[(Condition, Draft)], mut fit: impl FnMut(&mut Self, &Draft) -> Recipe) -> Recipe {
        let mut recipes = Vec::new();
        for (condition, case) in cases {
            self.conditions.push(condition.clone());
            recipes.push((condition.clone(), fit(self, case)));
            self.conditions.pop();
        }
        Recipe::Cases(recipes)
    }

    fn untouched(&mut self, leaf: &Leaf, to: PartId) -> Recipe {
        let copy = Recipe::Copy(leaf.place.clone());
        if self.identity.holds(leaf.part, to) || self.copies.contains(&(leaf.part, to)) {
            return copy;
        }
        let constraints = self.old.constraints(leaf.part).zip(self.new.constraints(to));
        let is_implied = constraints.is_some_and(|(old, new)| old.implies(&new));
        let Some(opened) = Draft::open(leaf, self.old) else {
            return if is_implied { copy } else { self.single(&Draft::Old(leaf.clone()), to) };
        };
        if let Some(&routine) = self.reusable.get(&(leaf.part, to)) {
            return Recipe::Call(routine, leaf.place.clone());
        }
        let (routine, known_gaps) = (self.routines.len(), self.gaps.len());
        self.routines
            .push(Routine { depth: leaf.place.0.len(), recipe: Recipe::Absent });
        self.reusable.insert((leaf.part, to), routine);
        let was_implied = self.is_implied;
        self.is_implied |= is_implied;
        self.routines[routine].recipe = self.fit(&opened, to);
        self.is_implied = was_implied;
        if self.gaps.len() > known_gaps {
            // Another way to this type has gaps of its own to report, and so has whatever took it to have none.
            self.reusable.retain(|_, later| *later < routine);
        }
        if is_implied {
            // Every message is valid as it stands, which leaves only what the new schema no longer declares.
            let gaps = self.gaps.split_off(known_gaps);
            self.gaps
                .extend(gaps.into_iter().filter(|gap| matches!(gap.kind, GapKind::Lost)));
            if self.gaps.len() == known_gaps {
                self.copies.insert((leaf.part, to));
                return copy;
            }
        }
        Recipe::Call(routine, leaf.place.clone())
    }

    /// For a draft that is no union.
    fn single(&mut self, draft: &Draft, to: PartId) -> Recipe {
        let (old, new) = (self.old, self.new);
        if let Draft::Constant { step, .. } = draft {
            self.placed.extend(*step);
        }
        match (draft, &new.part(to).form) {
            (Draft::Absent, _) => self.fail(GapKind::Empty(to), None),
            (Draft::Old(leaf), _) if matches!(old.part(leaf.part).form, Form::Any) => self.anything(leaf, to),
            (_, Form::Union(branches)) => self.choose(draft, to, branches),
            (Draft::Constant { value, step }, _) => self.constant(value.without_branch(), *step, to),
            (Draft::Old(leaf), Form::Any | Form::Scalar(_) | Form::Symbols(_)) => self.scalar(leaf, to),
            (Draft::Record(record), Form::Any | Form::Record(_) | Form::Map(_)) => self.record(record, to),
            (Draft::Items { source, item }, form) => {
                let inner = match (&old.part(source.part).form, form) {
                    (Form::List(_), Form::List(inner)) | (Form::Map(_), Form::Map(inner)) => Some(*inner),
                    (_, Form::Any) => None,
                    (Form::Map(_), Form::Record(fields)) if fields.is_empty() && new.part(to).domain.is_open => None,
                    _ => return self.mismatch(draft, to),
                };
                if old.part(source.part).domain.keys != new.part(to).domain.keys {
                    return self.mismatch(draft, to);
                }
                self.require_proof(Some(source), to);
                let item = match inner {
                    Some(inner) => self.fit(item, inner),
                    None => self.undescribed(item),
                };
                Recipe::Items { source: source.clone(), item: Box::new(item) }
            }
            _ => self.mismatch(draft, to),
        }
    }

    /// A namesake if the union has one, else the first branch that leaves no gap, else the one that comes nearest.
    fn choose(&mut self, draft: &Draft, to: PartId, branches: &[PartId]) -> Recipe {
        let known_gaps = self.gaps.len();
        let mut best: Option<(usize, Vec<Gap>, Recipe)> = None;
        for position in self.candidates(draft, branches) {
            let part = branches[position];
            let content = Box::new(self.fit(draft, part));
            let gaps = self.gaps.split_off(known_gaps);
            let distance = gaps.iter().map(|gap| self.distance(gap)).sum();
            if best.as_ref().is_none_or(|(least, ..)| distance < *least) {
                best = Some((distance, gaps, Recipe::Branch { position, part, content }));
            }
            if distance == 0 {
                break;
            }
        }
        match best {
            Some((distance, gaps, recipe)) if distance < UNRELATED || matches!(draft, Draft::Constant { .. }) => {
                self.gaps.extend(gaps);
                recipe
            }
            _ => self.mismatch(draft, to),
        }
    }

    fn candidates(&self, draft: &Draft, branches: &[PartId]) -> Vec<usize> {
        let source = match draft {
            Draft::Constant { value: Value::Branch(position, _), .. } if *position < branches.len() => {
                return vec![*position];
            }
            Draft::Old(leaf) if leaf.operations.is_empty() => Some(self.old.part(leaf.part)),
            Draft::Record(Record { source: Some(leaf), .. }) => Some(self.old.part(leaf.part)),
            _ => None,
        };
        let mut positions: Vec<usize> = (0..branches.len()).collect();
        if matches!(draft, Draft::Constant { value, .. } if *value != Value::Null) {
            positions.retain(|&position| !self.new.is_null(branches[position]));
        }
        if let (Draft::Record(record), Format::Json) = (draft, self.new.format()) {
            let tags: Vec<_> = branches.iter().map(|&branch| self.has_tags_of(record, branch)).collect();
            if tags.contains(&Some(true)) {
                positions.retain(|&position| tags[position] != Some(false));
            }
        }
        let Some(source) = source.filter(|_| self.new.format() == Format::Avro) else { return positions };
        let name_at = |position: usize| &*self.new.part(branches[position]).domain.full_name;
        let name = &*source.domain.full_name;
        let namesake = positions.iter().find(|&&position| name_at(position) == name);
        match namesake.or_else(|| {
            positions
                .iter()
                .find(|&&position| short_name(name_at(position)) == short_name(name))
        }) {
            Some(&position) => vec![position],
            None => {
                // One kind of event must not turn into another that happens to have the same fields.
                positions
                    .retain(|&position| !source.is_record() || !self.old_names.contains(short_name(name_at(position))));
                positions
            }
        }
    }

    /// Whether `branch` takes the values of the members that have only one. `None` if it lists values for none.
    fn has_tags_of(&self, record: &Record, branch: PartId) -> Option<bool> {
        let takes = |member: &Member| {
            let Draft::Old(leaf) = &member.draft else { return None };
            let Form::Symbols(symbols) = &self.old.part(leaf.part).form else { return None };
            let [tag] = &symbols[..] else { return None };
            let field = self.new.part(branch).fields().iter().find(|field| field.name == member.name)?;
            let part = self.new.part(field.part);
            matches!(part.form, Form::Symbols(_)).then(|| symbol_of(part, &tag.value).is_some())
        };
        record.members.iter().filter_map(takes).reduce(|all, one| all && one)
    }

    /// How much a gap speaks against a branch.
    fn distance(&self, gap: &Gap) -> usize {
        match &gap.kind {
            GapKind::Mismatch { .. } | GapKind::Empty(_) if gap.path.len() == self.path.len() => UNRELATED,
            GapKind::Symbols { .. } if gap.is_error() => 100,
            _ if gap.is_error() => 10,
            _ => 1,
        }
    }

    fn mismatch(&mut self, draft: &Draft, to: PartId) -> Recipe {
        let (source, from) = match draft {
            Draft::Old(leaf) if self.old.is_null(leaf.part) => return self.fail(GapKind::Empty(to), Some(leaf)),
            Draft::Old(leaf) => (Some(leaf), self.label_after_operations(leaf)),
            Draft::Items { source, .. } | Draft::Record(Record { source: Some(source), .. }) => {
                (Some(source), self.old.label_of(source.part))
            }
            _ => (None, "record"),
        };
        let is_convertible = matches!(draft, Draft::Old(leaf) if self.is_convertible(leaf, to));
        let kind = GapKind::Mismatch { from: from.to_owned(), to: self.new.label_of(to).to_owned(), is_convertible };
        self.fail(kind, source)
    }

    /// JSON Schema has keywords that no form tells of. Where one applies, the fit of the forms proves nothing.
    fn require_proof(&mut self, source: Option<&Leaf>, to: PartId) {
        if self.is_implied {
            return;
        }
        let (old, new) = (source.and_then(|leaf| self.old.constraints(leaf.part)), self.new.constraints(to));
        let keyword = new.as_ref().and_then(|new| {
            let has_keyword = *self
                .has_keyword
                .entry(to)
                .or_insert_with(|| new.keyword_beyond_form(None).is_some());
            has_keyword.then(|| new.keyword_beyond_form(old.as_ref()))?
        });
        if keyword.is_some() || old.as_ref().is_some_and(|old| old.has_hidden_members()) {
            let probes = old.zip(new).map(|(old, new)| old.counterexamples(&new)).unwrap_or_default();
            self.report(GapKind::Unproved { keyword }, Level::Warning, source, probes);
        }
    }

    /// Reports an error, and gives the recipe that fails on each message that meets it.
    fn fail(&mut self, kind: GapKind, source: Option<&Leaf>) -> Recipe {
        let recipe = Recipe::Fail { path: self.path.join("."), reason: kind.predicate() };
        self.report(kind, Level::Error, source, Vec::new());
        recipe
    }

    fn report(&mut self, kind: GapKind, level: Level, source: Option<&Leaf>, probes: Vec<Value>) {
        let (path, at, conditions) = (self.path.clone(), self.at.clone(), self.conditions.clone());
        self.is_past_limit |= self.budget.spend(path.len() + conditions.len()).is_err();
        self.gaps
            .push(Gap { kind, level, path, at, conditions, source: source.cloned(), probes });
    }
}

/// The distance of a branch that is not even of the value's kind.
const UNRELATED: usize = 1 << 20;

fn short_name(full_name: &str) -> &str {
    full_name.rsplit('.').next().unwrap_or(full_name)
}
