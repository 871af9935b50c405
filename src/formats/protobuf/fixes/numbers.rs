//! Fixes that change numbers: giving members their old ones back, or moving fields to new ones.

use foldhash::{HashMap, HashSet};

use super::layout::{append, first_member, insert_before, joined, replace, reservation};
use crate::base::finding::Fix;
use crate::base::{Span, listed};
use crate::formats::protobuf::model::{EnumRef, FieldRef, MessageRef, Unit};
use crate::formats::protobuf::syntax::{INTERNAL_NUMBERS, MAX_NUMBER, Numbers};

/// One version of a message or an enum, as far as its numbers go.
pub(super) struct Numbering<'a> {
    unit: &'a Unit,
    block: Span,
    first_member: Option<Span>,
    members: Vec<Member<'a>>,
    /// The numbers that no member may have.
    barred: Vec<&'a Numbers>,
}

struct Member<'a> {
    name: &'a str,
    number: i32,
    number_span: Span,
    /// A field's label and type. Empty for an enum value.
    signature: String,
}

impl<'a> From<MessageRef<'a>> for Numbering<'a> {
    fn from(message: MessageRef<'a>) -> Self {
        let member = |field: FieldRef<'a>| Member {
            name: field.name(),
            number: field.def.tag,
            number_span: field.def.number_span,
            signature: field.signature(),
        };
        Self {
            unit: message.unit,
            block: message.def.span,
            first_member: first_member(message),
            members: message.fields().map(member).collect(),
            barred: vec![&message.def.reserved.numbers, &message.def.extension_ranges],
        }
    }
}

impl<'a> From<EnumRef<'a>> for Numbering<'a> {
    fn from(declared: EnumRef<'a>) -> Self {
        let members = declared.values().map(|(name, value)| Member {
            name,
            number: value.number,
            number_span: value.number_span,
            signature: String::new(),
        });
        Self {
            unit: declared.unit,
            block: declared.def.span,
            first_member: declared.def.values.first().map(|value| value.span),
            members: members.collect(),
            barred: vec![&declared.def.reserved.numbers],
        }
    }
}

impl Numbering<'_> {
    fn bars(&self, number: i32) -> bool {
        self.barred.iter().any(|numbers| numbers.contains(number))
    }
}

/// The numbers above all that the `versions` use, without those that any of them bars.
fn unused_numbers(versions: &[&Numbering<'_>]) -> impl Iterator<Item = i32> {
    let highest = versions
        .iter()
        .flat_map(|version| &version.members)
        .map(|member| member.number)
        .max();
    let barred_until = |number: i32| {
        let sets = versions.iter().flat_map(|version| &version.barred);
        let ranges = sets.filter_map(|numbers| numbers.range_of(number)).chain([&INTERNAL_NUMBERS]);
        ranges.filter(|range| range.contains(&number)).map(|range| *range.end()).max()
    };
    let next = move |&after: &i32| {
        let mut number = after.checked_add(1)?;
        while let Some(end) = barred_until(number) {
            number = end.checked_add(1)?;
        }
        (number <= MAX_NUMBER).then_some(number)
    };
    std::iter::successors(highest, next).skip(1)
}

/// Gives each member that kept its name its old number. New members that are in the way get unused numbers, and the
/// numbers of deleted ones are reserved.
pub(super) fn restore(new: &Numbering<'_>, old: &Numbering<'_>) -> Option<Fix> {
    let old_members: HashMap<_, _> = old.members.iter().map(|member| (member.name, member)).collect();
    // A member whose old number is reserved was replaced on purpose.
    let old_number =
        |member: &Member<'_>| Some(old_members.get(member.name)?.number).filter(|&number| !new.bars(number));
    let kept_numbers: HashSet<i32> = new.members.iter().filter_map(old_number).collect();
    let versions = [new, old];
    let mut unused = unused_numbers(&versions);
    let (mut edits, mut restored, mut displaced, mut numbers) =
        (Vec::new(), Vec::new(), Vec::new(), HashSet::default());
    for member in &new.members {
        let number = match old_number(member) {
            Some(number) if number != member.number => {
                restored.push(member.name);
                number
            }
            None if kept_numbers.contains(&member.number) => {
                displaced.push(member);
                unused.next()?
            }
            _ => member.number,
        };
        numbers.insert(number);
        if number != member.number {
            edits.push(replace(new.unit, member.number_span, number.to_string()));
        }
    }
    if restored.is_empty() {
        return None;
    }
    let deleted: Vec<_> = old
        .members
        .iter()
        .filter(|member| !numbers.contains(&member.number) && !new.bars(member.number))
        .collect();
    let mut summary =
        format!("restore the number{} of {}", if restored.len() == 1 { "" } else { "s" }, listed(&restored));
    if !displaced.is_empty() {
        summary += &format!(", move {}", listed(displaced.iter().map(|member| member.name)));
    }
    if !deleted.is_empty() {
        let removed: Vec<_> = deleted.iter().map(|member| (member.name.to_owned(), member.number)).collect();
        edits.push(append(new.unit, new.block, new.first_member, &reservation(new.unit, &removed)));
        summary += &format!(", and reserve {}", joined(deleted.iter().map(|member| member.number)));
    }
    let deleted_signatures: HashMap<_, _> = deleted.iter().map(|member| (&member.signature, member.name)).collect();
    for member in displaced {
        if let Some(old_name) = deleted_signatures.get(&member.signature) {
            let guess =
                format!("takes `{}` to be new; if it is `{old_name}` renamed, its values are lost", member.name);
            return Some(Fix::losing_data(summary, edits, guess));
        }
    }
    Some(Fix::safe(summary, edits))
}

/// Moves fields of one message to unused numbers, and reserves those that they had.
pub(super) fn renumber(fields: &[FieldRef<'_>], old: Option<MessageRef<'_>>) -> Option<Fix> {
    let (first, unit) = (fields.first()?, fields.first()?.unit());
    let numbers: Vec<i32> = fields.iter().map(|&field| unused_number(field, old)).collect::<Option<_>>()?;
    let given_up = joined(fields.iter().map(|field| field.def.tag));
    // `reserved` cannot stand inside a oneof.
    let sibling = first.oneof().map_or(first.def.span, |oneof| oneof.span);
    let mut edits = vec![insert_before(unit, sibling, &format!("reserved {given_up};"))];
    for (field, number) in fields.iter().zip(&numbers) {
        edits.push(replace(unit, field.def.number_span, number.to_string()));
    }
    let names = listed(fields.iter().map(|field| field.name()));
    let summary = format!("move {names} to {} and reserve {given_up}", joined(numbers));
    let Some(before) = old.and_then(|old| old.by_tag(first.def.tag)) else { return Some(Fix::safe(summary, edits)) };
    let loss = if before.name() == first.name() {
        format!("old and new versions do not see each other's {names}")
    } else {
        format!("stored values of `{}` are no longer read", before.name())
    };
    Some(Fix::losing_data(summary, edits, loss))
}

/// A number for `field` above all that its message has or had. Each changed field of the message gets another,
/// so that the fixes of several findings can be applied together.
pub(super) fn unused_number(field: FieldRef<'_>, old: Option<MessageRef<'_>>) -> Option<i32> {
    let is_changed = |field: &FieldRef<'_>| match old.and_then(|old| old.by_tag(field.def.tag)) {
        Some(before) => before.signature() != field.signature() || before.oneof_name() != field.oneof_name(),
        None => true,
    };
    let rank = field
        .block
        .fields()
        .take_while(|other| other.id() != field.id())
        .filter(is_changed)
        .count();
    let (new, old) = (Numbering::from(field.block), old.map(Numbering::from));
    let versions: Vec<_> = std::iter::once(&new).chain(&old).collect();
    unused_numbers(&versions).nth(rank)
}
