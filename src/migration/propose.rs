//! The steps that would close the gaps. One that takes a person's word is only suggested.

use foldhash::HashSet;

use super::Migration;
use super::file::{Action, Step, VERSION};
use super::gap::{Gap, GapKind, Target};
use super::model::Model;
use super::place::called;
use super::respell::AddedSymbols;
use crate::base::change::ChangeKind;
use crate::base::error::Result;
use crate::base::{Name, Value, inert, limits, printable};
use crate::formats::document::quoted;
use crate::formats::structure::{Form, PartId, Scalar};
use crate::project::config::Located;

/// A step can uncover further gaps, as a moved record does with its fields.
const ROUNDS: usize = 4;
/// How deep a new record is searched for the place of an old field, and filled with an example.
const DEEPEST: usize = 3;

pub(crate) struct Proposal {
    pub(crate) steps: Vec<Located<Step>>,
    pub(crate) questions: Vec<Question>,
}

pub(crate) struct Question {
    pub(crate) text: String,
    /// One of them answers it.
    pub(crate) answers: Vec<Step>,
}

pub(crate) fn propose<'a>(old: &'a Model<'a>, new: &'a Model<'a>) -> Result<Proposal> {
    let mut steps: Vec<Located<Step>> = Vec::new();
    let mut migration = Migration::new(old, new, &steps)?;
    for _ in 0..ROUNDS {
        let mut further = migration.evident_steps();
        further.retain(|step| steps.iter().all(|known| known.value != step.value));
        further.truncate(limits::MIGRATION_STEPS - steps.len());
        let longer = [&steps[..], &further].concat();
        match Migration::new(old, new, &longer) {
            Ok(next) if !further.is_empty() => (steps, migration) = (longer, next),
            _ => break,
        }
    }
    Ok(Proposal { steps, questions: migration.questions() })
}

impl Proposal {
    /// `settings` are the keys above the steps, with their values.
    pub(crate) fn file(&self, settings: &[(&str, String)]) -> String {
        let mut text = format!("version = {VERSION}\n");
        for (key, value) in settings {
            text += &format!("{key} = {}\n", quoted(value));
        }
        text += "steps = [\n";
        for step in &self.steps {
            text += &format!("  {},\n", step.value);
        }
        for question in &self.questions {
            text += &format!("  # Decide: {}\n", printable(&question.text));
            for answer in &question.answers {
                text += &format!("  # {answer},\n");
            }
        }
        inert(&(text + "]"))
    }
}

impl Migration<'_> {
    /// Moves come first and alone, since they change the paths of the others.
    fn evident_steps(&self) -> Vec<Located<Step>> {
        let (targets, mut taken) = (self.targets(), Vec::<&[Name]>::new());
        let mut steps = Vec::new();
        let overlaps = |left: &[Name], right: &[Name]| left.starts_with(right) || right.starts_with(left);
        for gap in self.gaps.iter().take(limits::MIGRATION_STEPS) {
            let homes = self.homes(gap, &targets);
            let namesakes: Vec<_> = homes.iter().copied().filter(|home| home.last() == gap.path.last()).collect();
            let lookalikes: Vec<_> = homes.iter().copied().filter(|home| is_alike(&gap.path, home)).collect();
            if let (&[home], _) | (&[], &[home]) = (&namesakes[..], &lookalikes[..])
                && !taken.iter().any(|path| overlaps(path, home) || *path == gap.path)
            {
                taken.extend([home, &gap.path]);
                let step = Step { path: gap.path.clone(), action: Action::Move(home.to_vec()) };
                steps.push(Located { value: step, at: gap.at.clone() });
            }
        }
        if !steps.is_empty() {
            return steps;
        }
        let mut paths = HashSet::default();
        for gap in self.gaps.iter().filter(|gap| self.is_evident(gap) && paths.insert(&gap.path)) {
            steps.extend(self.remedy(gap).map(|step| Located { value: step, at: gap.at.clone() }));
        }
        steps
    }

    fn is_evident(&self, gap: &Gap) -> bool {
        match &gap.kind {
            GapKind::Mismatch { is_convertible, .. } => *is_convertible,
            GapKind::Unit { factor, .. } => factor.is_some(),
            GapKind::Symbols { missing, to, .. } => {
                let added = self.added_symbols(gap, *to);
                missing.iter().all(|symbol| added.respelling(symbol).is_some())
            }
            _ => false,
        }
    }

    fn questions(&self) -> Vec<Question> {
        let (targets, renames) = (self.targets(), self.renames());
        let mut questions: Vec<Question> = Vec::new();
        let mut asked = HashSet::default();
        for gap in self.gaps.iter().filter(|gap| gap.is_error()).take(limits::MIGRATION_STEPS) {
            let text = format!("{} {}", called(&gap.path.join(".")), gap.kind.predicate());
            let mut homes = self.homes(gap, &targets);
            homes.sort_by_key(|home| !renames.iter().any(|(from, to)| gap.path.ends_with(from) && home.ends_with(to)));
            let moves = homes
                .iter()
                .take(2)
                .map(|home| Step { path: gap.path.clone(), action: Action::Move(home.to_vec()) });
            if asked.insert(text.clone()) {
                questions.push(Question { text, answers: moves.chain(self.remedy(gap)).collect() });
            }
        }
        questions
    }

    /// What the comparison of the two schemas takes for renamed.
    fn renames(&self) -> Vec<([Name; 1], [Name; 1])> {
        let last = |name: &str| [Name::from(name.rsplit('.').next().unwrap_or(name))];
        let changes = self.new.schema.changes(self.old.schema).into_iter();
        let renamed = changes.filter_map(|change| match change.kind {
            ChangeKind::Renamed { from, to, .. } => Some((last(&from), last(&to))),
            _ => None,
        });
        renamed.collect()
    }

    /// The new fields that have no value yet, and the fields inside those.
    fn targets(&self) -> Vec<Target> {
        let mut targets = Vec::new();
        let unfilled = self.unfilled.iter().take(limits::MIGRATION_STEPS);
        let mut level: Vec<_> = unfilled
            .map(|target| Target { path: target.path.clone(), part: target.part })
            .collect();
        for _ in 0..DEEPEST {
            let mut deeper = Vec::new();
            for target in &level {
                let records = self.new.structure.alternatives(target.part).into_iter();
                for field in records.flat_map(|id| self.new.part(id).fields()) {
                    let path = [&target.path[..], std::slice::from_ref(&field.name)].concat();
                    deeper.push(Target { path, part: field.part });
                }
            }
            deeper.truncate(limits::MIGRATION_STEPS);
            targets.extend(std::mem::replace(&mut level, deeper));
        }
        targets
    }

    /// Where a lost field could go, by its kind.
    fn homes<'t>(&self, gap: &Gap, targets: &'t [Target]) -> Vec<&'t [Name]> {
        let (GapKind::Lost, Some(leaf)) = (&gap.kind, &gap.source) else { return Vec::new() };
        let kinds = kinds_of(self.old, leaf.part);
        let fitting = targets
            .iter()
            .filter(|target| kinds_of(self.new, target.part).iter().any(|kind| kinds.contains(kind)));
        fitting.map(|target| &target.path[..]).collect()
    }

    /// The step that closes a gap, with a placeholder where it needs a value.
    pub(super) fn remedy(&self, gap: &Gap) -> Option<Step> {
        let action = match &gap.kind {
            _ if gap.path.is_empty() => return None,
            GapKind::Missing(part) => Action::Set(placeholder(self.new, *part, DEEPEST)),
            GapKind::Empty(part) => Action::Fill(placeholder(self.new, *part, DEEPEST)),
            GapKind::Lost => Action::Drop,
            GapKind::Mismatch { is_convertible: true, .. } => Action::Convert,
            GapKind::Unit { factor: Some(factor), .. } if gap.source.as_ref()?.operations.is_empty() => {
                Action::Scale(factor.clone())
            }
            GapKind::Symbols { missing, to, .. } => {
                let added = self.added_symbols(gap, *to);
                let entry = |symbol: &Value| {
                    let replacement = added
                        .respelling(symbol)
                        .cloned()
                        .unwrap_or_else(|| placeholder(self.new, *to, 1));
                    (symbol.key_text(), replacement)
                };
                Action::Map(missing.iter().map(entry).collect())
            }
            _ => return None,
        };
        Some(Step { path: gap.path.clone(), action })
    }

    fn added_symbols(&self, gap: &Gap, to: PartId) -> AddedSymbols<'_> {
        let old = gap.source.as_ref().map(|leaf| self.old.part(leaf.part));
        old.map(|old| AddedSymbols::between(old, self.new.part(to))).unwrap_or_default()
    }
}

/// Whether two paths look like one field: `id` and `order_id`, `orderId` and `order_id`, `zip_code` and `zip.code`.
fn is_alike(old: &[Name], new: &[Name]) -> bool {
    let (Some(old_name), Some(new_name)) = (old.last(), new.last()) else { return false };
    let (old_words, new_words) = (words(old_name), words(&new[old.len().min(new.len()) - 1..].join("_")));
    let holds = |outer: &[String], inner: &[String]| !inner.is_empty() && inner.iter().all(|word| outer.contains(word));
    // One letter of a short word or a number changes the meaning: `weight_kg` and `weight_g`, `line1` and `line2`.
    let is_slip = |(old, new): (&String, &String)| {
        old == new || old.len() > 4 && [old, new].iter().all(|word| word.chars().all(char::is_alphabetic))
    };
    let is_misspelt = old_name.len() > 5
        && strsim::damerau_levenshtein(old_name, new_name) == 1
        && (old_words.concat() == words(new_name).concat() || old_words.iter().zip(&words(new_name)).all(is_slip));
    holds(&new_words, &old_words) || holds(&old_words, &new_words) || is_misspelt
}

fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (letter, before) in name.chars().zip([' '].into_iter().chain(name.chars())) {
        if letter.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.to_lowercase().split_whitespace().map(str::to_owned).collect()
}

/// What it can be, other than null.
fn kinds_of(model: &Model<'_>, part: PartId) -> Vec<&'static str> {
    let kind = |id: PartId| match model.part(id).form {
        _ if model.part(id).domain.numbers.is_some() => Some("number"),
        Form::Scalar(Scalar::Null) | Form::Union(_) | Form::Any => None,
        Form::Scalar(Scalar::Boolean) => Some("boolean"),
        Form::Scalar(_) => Some("text"),
        Form::Symbols(_) => Some("symbol"),
        Form::List(_) => Some("list"),
        Form::Map(_) => Some("map"),
        Form::Record(_) => Some("record"),
    };
    model.structure.alternatives(part).into_iter().filter_map(kind).collect()
}

fn placeholder(model: &Model<'_>, id: PartId, depth: usize) -> Value {
    let part = model.part(id);
    match &part.form {
        _ if model.admits_null(id) => Value::Null,
        _ if part.domain.numbers.is_some() => 0.into(),
        Form::Union(branches) if !branches.is_empty() => placeholder(model, branches[0], depth),
        Form::Symbols(symbols) if !symbols.is_empty() => symbols[0].value.clone(),
        Form::Scalar(Scalar::Boolean) => false.into(),
        Form::List(_) => Value::List(Vec::new()),
        Form::Record(fields) if depth > 0 => {
            let needed = fields.iter().filter(|field| field.is_needed);
            Value::Record(
                needed
                    .map(|field| (field.name.clone(), placeholder(model, field.part, depth - 1)))
                    .collect(),
            )
        }
        Form::Record(_) | Form::Map(_) => Value::Record(Vec::new()),
        _ => "".into(),
    }
}
