//! Picks numbers for the fields that a fix moves.

use crate::formats::protobuf::model::{FieldRef, MessageRef};
use crate::formats::protobuf::syntax::{INTERNAL_NUMBERS, MAX_NUMBER};

/// A number for `field` above all that its message has or had. Each changed field of the message gets another,
/// so that the fixes of several findings can be applied together.
pub(super) fn unused_number(field: FieldRef<'_>, old: Option<MessageRef<'_>>) -> Option<i32> {
    let message = field.block;
    let versions = || std::iter::once(message).chain(old);
    let highest = versions().flat_map(MessageRef::fields).map(|field| field.def.tag).max()?;
    let is_changed = |field: &FieldRef<'_>| match old.and_then(|old| old.by_tag(field.def.tag)) {
        Some(before) => before.signature() != field.signature() || before.oneof_name() != field.oneof_name(),
        None => true,
    };
    let rank = message
        .fields()
        .take_while(|other| other.id() != field.id())
        .filter(is_changed)
        .count();
    let taken_until = |number| {
        let sets = versions().flat_map(|version| [&version.def.reserved.numbers, &version.def.extension_ranges]);
        let ranges = sets.filter_map(|numbers| numbers.range_of(number)).chain([&INTERNAL_NUMBERS]);
        ranges.filter(|range| range.contains(&number)).map(|range| *range.end()).max()
    };
    let next = |&after: &i32| {
        let mut number = after.checked_add(1)?;
        while let Some(end) = taken_until(number) {
            number = end.checked_add(1)?;
        }
        (number <= MAX_NUMBER).then_some(number)
    };
    std::iter::successors(Some(highest), next).nth(rank + 1)
}
