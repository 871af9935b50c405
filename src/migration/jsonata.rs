//! A recipe as a JSONata expression, for Confluent's migration rules.
//!
//! Once a rule runs, the client does no resolution, so every field is listed. Java gives a rule Avro's JSON encoding,
//! in which a union's value is wrapped, and Python gives it native values. What either would get wrong is refused.

use super::Migration;
use super::model::Model;
use super::number::Number;
use super::place::{Condition, Hop, Leaf, Operation, Place, called};
use super::recipe::{Recipe, RecordRecipe};
use crate::base::{Name, Value, limits};
use crate::formats::Format;
use crate::formats::document::quoted;
use crate::formats::domain::Numbers;
use crate::formats::structure::{Form, Part, PartId, Scalar};

/// The engines compute with doubles, which hold integers up to this one.
const EXACT: i128 = 1 << 53;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Client {
    Java,
    Python,
}

/// Why a client cannot run a migration correctly.
pub(crate) struct Refusal(pub(crate) String);

impl Client {
    pub(crate) const ALL: [Self; 2] = [Self::Java, Self::Python];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Java => "Java",
            Self::Python => "Python",
        }
    }
}

impl Migration<'_> {
    pub(crate) fn jsonata(&self, client: Client) -> Result<String, Refusal> {
        let format = self.new.format();
        if self.old.format() != format {
            return Err(Refusal("a rule cannot change the format".to_owned()));
        }
        if format == Format::Protobuf {
            return Err(Refusal("no form of rule is known to work on Protobuf messages".to_owned()));
        }
        if !self.old.part(self.old.root).is_record() {
            return Err(Refusal("the message is not a single record".to_owned()));
        }
        if client == Client::Python {
            [self.old, self.new].into_iter().try_for_each(require_json_types)?;
        }
        let wraps_unions = client == Client::Java && format == Format::Avro;
        let mut writer = Writer { migration: self, client, wraps_unions, calls: Vec::new(), length: 0 };
        writer.expression(&self.program.main, &Scope { text: "$".to_owned(), depth: 0 })
    }
}

/// Python's engine refuses a whole message that holds a `datetime`, a `Decimal`, a `UUID` or `bytes`.
fn require_json_types(model: &Model<'_>) -> Result<(), Refusal> {
    let is_foreign = |part: &&Part| {
        part.domain.unit.is_some() || part.domain.is_uuid || matches!(part.form, Form::Scalar(Scalar::Bytes))
    };
    match model.structure.parts().map(|(_, part)| part).find(is_foreign) {
        Some(part) => {
            Err(Refusal(format!("its engine takes only JSON's types, and {} has `{}`", model.label, part.domain.label)))
        }
        None => Ok(()),
    }
}

/// An expression for a value of the old message, and the number of hops that lead to that.
struct Scope {
    text: String,
    depth: usize,
}

struct Writer<'a> {
    migration: &'a Migration<'a>,
    client: Client,
    wraps_unions: bool,
    /// The routines that are being written out.
    calls: Vec<usize>,
    length: usize,
}

type Written = Result<String, Refusal>;

impl Writer<'_> {
    fn expression(&mut self, recipe: &Recipe, scope: &Scope) -> Written {
        self.length += 1;
        if self.length > limits::MIGRATION_WORK {
            return Err(Refusal("the rule would be longer than the limit".to_owned()));
        }
        let Migration { old, new, program, .. } = self.migration;
        match recipe {
            // A member whose value is undefined is left out.
            Recipe::Absent => Ok("$absent".to_owned()),
            Recipe::Constant(value) => literal(value),
            Recipe::Copy(place) => Ok(self.path(&place.0, scope)),
            Recipe::Cast(leaf, to) => {
                if to.is_some_and(|to| !keeps_notation(leaf, old.part(leaf.part), new.part(to))) {
                    return Err(refusal(&leaf.place, "changes its type in a way that a rule would not do exactly"));
                }
                self.computed(leaf, scope)
            }
            Recipe::Branch { part, content, .. } => {
                let content = self.expression(content, scope)?;
                let is_wrapped = self.wraps_unions && !new.is_null(*part);
                Ok(if is_wrapped {
                    format!("{{{}: {content}}}", text(&new.part(*part).domain.full_name))
                } else {
                    content
                })
            }
            Recipe::Record(record) => self.record(record, scope),
            Recipe::Map(entries) => self.object(entries, scope),
            Recipe::List(items) => {
                let items: Result<Vec<_>, _> = items.iter().map(|item| self.expression(item, scope)).collect();
                Ok(format!("[{}]", items?.join(", ")))
            }
            Recipe::Items { source, item } => self.items(source, item, scope),
            Recipe::Cases(cases) => self.cases(cases, scope),
            Recipe::Call(routine, place) => {
                if self.calls.contains(routine) {
                    return Err(refusal(place, "is of a recursive type that changes"));
                }
                self.calls.push(*routine);
                let routine = &program.routines[*routine];
                let written =
                    self.expression(&routine.recipe, &Scope { text: self.path(&place.0, scope), depth: routine.depth });
                self.calls.pop();
                written
            }
            // Only a migration with an error has one, and that is not exported.
            Recipe::Fail { .. } => Ok("null".to_owned()),
        }
    }

    fn path(&self, hops: &[Hop], scope: &Scope) -> String {
        let old = self.migration.old;
        let mut path = scope.text.clone();
        for hop in &hops[scope.depth..] {
            match hop {
                Hop::Field { name, .. } => path += &format!(".{}", text(name)),
                Hop::Branch { part, .. } if self.wraps_unions && !old.is_null(*part) => {
                    path += &format!(".{}", text(&old.part(*part).domain.full_name));
                }
                Hop::Branch { .. } | Hop::Item => {}
            }
        }
        path
    }

    fn object(&mut self, members: &[(Name, Recipe)], scope: &Scope) -> Written {
        let mut written = Vec::new();
        for (name, recipe) in members.iter().filter(|(_, recipe)| !matches!(recipe, Recipe::Absent)) {
            written.push(format!("{}: {}", text(name), self.expression(recipe, scope)?));
        }
        Ok(format!("{{{}}}", written.join(", ")))
    }

    fn record(&mut self, record: &RecordRecipe, scope: &Scope) -> Written {
        let listed = self.object(&record.fields, scope)?;
        let Some(source) = &record.rest else { return Ok(listed) };
        let declared = self.migration.old.part(source.part).fields().iter();
        let tests: Vec<String> = declared.map(|field| format!("$k != {}", text(&field.name))).collect();
        let object = self.path(&source.place.0, scope);
        Ok(if tests.is_empty() {
            format!("$merge([{object}, {listed}])")
        } else {
            format!("$merge([$sift({object}, function($v, $k) {{{}}}), {listed}])", tests.join(" and "))
        })
    }

    /// Without the brackets, a list of one would come out as its item.
    fn items(&mut self, source: &Leaf, item: &Recipe, scope: &Scope) -> Written {
        let old = self.migration.old;
        let list = self.path(&source.place.0, scope);
        let inner = self.expression(item, &Scope { text: "$".to_owned(), depth: source.place.0.len() + 1 })?;
        if inner == "$" {
            return Ok(list);
        }
        let Form::List(part) = old.part(source.part).form else {
            return Err(refusal(&source.place, "is a map whose values change"));
        };
        let is_unsafe = |id: PartId| old.is_null(id) || matches!(old.part(id).form, Form::List(_) | Form::Any);
        if old.structure.alternatives(part).into_iter().any(is_unsafe) {
            return Err(refusal(
                &source.place,
                "holds nulls or lists, which JSONata drops or flattens when the items change",
            ));
        }
        Ok(format!("[{list}.({inner})]"))
    }

    /// The last case needs no test.
    fn cases(&mut self, cases: &[(Condition, Recipe)], scope: &Scope) -> Written {
        let old = self.migration.old;
        let is_null = |condition: &Condition| branch_of(condition).is_some_and(|part| old.is_null(part));
        let mut ordered: Vec<_> = cases.iter().collect();
        ordered.sort_by_key(|(condition, _)| !is_null(condition));
        let Some(((_, last), tested)) = ordered.split_last() else { return Ok("null".to_owned()) };
        let mut written = self.expression(last, scope)?;
        for (condition, recipe) in tested.iter().rev() {
            let result = self.expression(recipe, scope)?;
            written = match condition {
                _ if result == written => continue,
                Condition::Absent(place) | Condition::Present(place) => {
                    let path = self.path(&place.0, scope);
                    match (condition, recipe) {
                        (Condition::Absent(_), Recipe::Absent) if written == path => continue,
                        (Condition::Absent(_), _) => format!("($exists({path}) ? {written} : {result})"),
                        _ => format!("($exists({path}) ? {result} : {written})"),
                    }
                }
                Condition::InBranch(place) => {
                    format!("({} ? {result} : {written})", self.branch_test(place, cases, scope)?)
                }
                Condition::Equals(leaf, value) => {
                    format!("({} = {} ? {result} : {written})", self.computed(leaf, scope)?, literal(value)?)
                }
                Condition::Otherwise => result,
            };
        }
        Ok(written)
    }

    fn branch_test(&self, place: &Place, cases: &[(Condition, Recipe)], scope: &Scope) -> Written {
        let old = self.migration.old;
        let Some((Hop::Branch { part, .. }, union)) = place.0.split_last() else { return Ok("false".to_owned()) };
        if old.is_null(*part) {
            return Ok(format!("{} = null", self.path(union, scope)));
        }
        if self.wraps_unions {
            return Ok(format!("$exists({})", self.path(&place.0, scope)));
        }
        let kinds: Vec<_> = cases
            .iter()
            .filter_map(|(condition, _)| branch_of(condition))
            .map(|id| json_type(old, id))
            .collect();
        match json_type(old, *part) {
            Some(kind) if kinds.iter().filter(|other| other.is_none_or(|other| other == kind)).count() == 1 => {
                Ok(format!("$type({}) = '{kind}'", self.path(union, scope)))
            }
            _ => Err(refusal(place, "is a union that changes, and whose branches a rule cannot tell apart")),
        }
    }

    fn computed(&self, leaf: &Leaf, scope: &Scope) -> Written {
        let path = self.path(&leaf.place.0, scope);
        let part = self.migration.old.part(leaf.part);
        let most = largest_integer(part);
        let refuse = |why: &str| Err(refusal(&leaf.place, why));
        match &leaf.operations[..] {
            _ if matches!(part.domain.numbers, Some(Numbers::Decimal { .. })) && !leaf.operations.is_empty() => {
                refuse("is a decimal, which a rule sees as bytes")
            }
            [] => Ok(path),
            [Operation::ToText] => {
                let is_exact = most.is_some_and(|most| most <= EXACT || self.client == Client::Java);
                if is_exact {
                    Ok(format!("$string({path})"))
                } else {
                    refuse("would not be written as text exactly")
                }
            }
            [Operation::Scale(factor)] => {
                let is_exact = |by: i128| {
                    most.and_then(|most| most.checked_mul(by.abs()))
                        .is_some_and(|most| most <= EXACT)
                };
                let divisor = (1..16)
                    .map(|places| 10_i128.pow(places))
                    .find(|&by| factor.times(&Number::new(by, 0)) == Number::new(1, 0));
                match (factor.to_integer(), divisor) {
                    (Some(by), _) if is_exact(by) => Ok(format!("({path} * {by})")),
                    (_, Some(by)) if is_exact(1) => Ok(format!("({path} / {by})")),
                    _ => refuse("would be scaled in floating point, which rounds fractions and numbers beyond 2^53"),
                }
            }
            _ => refuse("is converted in a way that no rule is known to do exactly"),
        }
    }
}

fn branch_of(condition: &Condition) -> Option<PartId> {
    let Condition::InBranch(place) = condition else { return None };
    if let Hop::Branch { part, .. } = place.0.last()? { Some(*part) } else { None }
}

/// What `$type` says of its values.
fn json_type(model: &Model<'_>, id: PartId) -> Option<&'static str> {
    Some(match &model.part(id).form {
        Form::Scalar(Scalar::Null) => "null",
        Form::Scalar(Scalar::Boolean) => "boolean",
        Form::Scalar(Scalar::Integer | Scalar::Number) => "number",
        Form::Scalar(Scalar::Text | Scalar::Bytes) => "string",
        Form::Symbols(symbols)
            if symbols
                .iter()
                .all(|symbol| matches!(symbol.value, Value::Symbol(_) | Value::String(_))) =>
        {
            "string"
        }
        Form::List(_) => "array",
        Form::Map(_) | Form::Record(_) => "object",
        Form::Any | Form::Symbols(_) | Form::Union(_) => return None,
    })
}

/// How far from zero it can be. `None` unless it is an integer with bounds.
fn largest_integer(part: &Part) -> Option<i128> {
    match part.domain.numbers.as_ref()? {
        Numbers::Integers(range) => Some(range.start().abs().max(*range.end())),
        Numbers::Json { is_integer: true, lower, upper } => match (lower.first()?, upper.first()?) {
            (Value::Integer(least), Value::Integer(most)) => Some(least.saturating_abs().max(most.saturating_abs())),
            _ => None,
        },
        _ => None,
    }
}

/// Whether the value, after its operations, is written for the new type as the rule would leave it.
fn keeps_notation(leaf: &Leaf, from: &Part, to: &Part) -> bool {
    let is_bytes = |part: &Part| matches!(part.form, Form::Scalar(Scalar::Bytes));
    match (&from.domain.numbers, &to.domain.numbers) {
        (Some(Numbers::Decimal { scale: old, .. }), Some(Numbers::Decimal { scale: new, .. })) => {
            old == new && from.domain.size == to.domain.size
        }
        (Some(Numbers::Decimal { .. }), _) | (_, Some(Numbers::Decimal { .. })) => false,
        (Some(Numbers::Integers(_)), Some(Numbers::Double)) => largest_integer(from).is_some_and(|most| most <= EXACT),
        (old, new @ Some(Numbers::Float | Numbers::Double)) => old == new && leaf.operations.is_empty(),
        _ => is_bytes(from) == is_bytes(to),
    }
}

fn literal(value: &Value) -> Written {
    let inexact = || Refusal(format!("a rule cannot hold the number {value} exactly"));
    Ok(match value {
        Value::Integer(integer) if integer.unsigned_abs() > EXACT.unsigned_abs() => return Err(inexact()),
        Value::Double(number) if !number.is_finite() => return Err(inexact()),
        Value::Float(number) if !number.is_finite() => return Err(inexact()),
        Value::String(_) | Value::Symbol(_) | Value::Bytes(_) => text(&value.key_text()),
        _ => value.to_string(),
    })
}

fn text(content: &str) -> String {
    let is_plain = content
        .chars()
        .all(|letter| matches!(letter, ' '..='~') && !"'\"\\".contains(letter));
    if is_plain { format!("'{content}'") } else { quoted(content) }
}

fn refusal(place: &Place, predicate: &str) -> Refusal {
    Refusal(format!("{} {predicate}", called(&place.path())))
}
