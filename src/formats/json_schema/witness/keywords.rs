//! For each keyword of a reader, how the writer's keywords can show that it always holds.

use foldhash::HashSet;

use super::cases::{cases, chooses, declarations, exclude_each_other, listed, within_bound};
use super::implies::Implication;
use crate::formats::document::literal::digest_of;
use crate::formats::json_schema::model::graph::{Entry, Operand, SubschemaRef};
use crate::formats::json_schema::model::meaning::{Types, flattened, member_schemas};
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};

/// Beyond this many branches, a `oneOf` is not searched for overlaps pair by pair.
const FEW_BRANCHES: usize = 100;

impl<'a> Implication<'a> {
    pub(super) fn holds(
        &mut self,
        flat: &[SubschemaRef<'a>],
        types: Types,
        reader: SubschemaRef<'a>,
        entry: &'a Entry,
    ) -> bool {
        use Keyword::*;
        let keyword = entry.keyword;
        let applies = keyword.group().is_none_or(|group| types.meets(Types::named(group)));
        if !applies
            || !keyword.constrains()
            || self
                .rejected
                .is_some_and(|rejected| rejected.keyword(reader, keyword).is_some())
        {
            return true;
        }
        if matches!(keyword, PatternProperties | AdditionalProperties | UnevaluatedProperties)
            && self.name_by_name(flat, reader, keyword)
        {
            return true;
        }
        let mut inner = entry.schemas().map(|id| reader.graph.sub(id));
        let mut alike = flat.iter().copied().filter(|writer| writer.has(keyword));
        let integers = !types.meets(Types::only(self::Type::Number));
        match (keyword, &entry.operand) {
            (Type, _) => types.and(reader.allowed_types()) == types,
            (_, Operand::Values(read)) => {
                let read: HashSet<u64> = read.nodes.iter().map(digest_of).collect();
                listed(flat).any(|written| written.iter().all(|node| read.contains(&digest_of(node))))
            }
            // A metaschema, which is known only by its address.
            (Ref | DynamicRef, Operand::Text(_)) => alike.any(|writer| writer.text(keyword) == reader.text(keyword)),
            (Ref | DynamicRef | RecursiveRef | AllOf, _) => inner.all(|inner| self.decide(flat, types, inner)),
            (AnyOf, _) => self.some_branch(flat, types, reader, keyword),
            (OneOf, _) => self.some_branch(flat, types, reader, keyword) && self.one_branch_at_most(flat, reader),
            (Not, _) => inner.all(|read| {
                alike.any(|writer| writer.child(Not).is_some_and(|written| self.implies(&[read], written)))
            }),
            (If, _) => self.conditional(flat, types, reader),
            (Then | Else | MinContains | MaxContains, _) | (_, Operand::Flag(false)) => true,
            (MultipleOf, Operand::Number { value, .. }) => {
                let divides = |factor: f64| factor == *value || value.fract() == 0.0 && factor % value == 0.0;
                alike.filter_map(|writer| writer.number(keyword)).any(divides) || integers && divides(1.0)
            }
            (_, Operand::Number { .. }) => within_bound(flat, reader, keyword, integers),
            (UniqueItems, _) => alike.any(|writer| writer.flag(keyword)),
            (Format, _) => {
                reader.checked_format().is_none() || alike.any(|writer| writer.text(keyword) == reader.text(keyword))
            }
            (Pattern, _) => alike.any(|writer| writer.text(keyword) == reader.text(keyword)),
            (Required, Operand::Names(names)) => names.names().all(|name| self.is_present(flat, reader, name)),
            (_, Operand::NameSets(sets)) => sets.rows().iter().all(|set| {
                let written: Vec<_> = alike.clone().filter_map(|writer| writer.name_sets()?.get(&set.name)).collect();
                self.is_never_sent(flat, Step::Property(&set.name))
                    || set.value.names().all(|name| {
                        written.iter().any(|set| set.value.has(name)) || self.is_present(flat, reader, name)
                    })
            }),
            (DependentSchemas, _) => reader.named(keyword).all(|(name, read)| {
                let written = alike.clone().filter_map(|writer| writer.by_name(keyword, name));
                self.is_never_sent(flat, Step::Property(name))
                    || self.decide(&flattened(&written.chain(flat.iter().copied()).collect::<Vec<_>>()), types, read)
            }),
            (PropertyNames, _) => {
                let written = flattened(&alike.filter_map(|writer| writer.child(keyword)).collect::<Vec<_>>());
                inner.all(|read| self.decide(&written, Types::only(self::Type::String), read))
            }
            (Contains, _) => alike.any(|writer| self.contains(writer, reader)),
            (Properties, _) => reader
                .named(keyword)
                .all(|(name, read)| self.member(flat, reader, Step::Property(name), read)),
            (PatternProperties, _) => reader.patterns().all(|(pattern, read)| {
                let same = alike
                    .clone()
                    .flat_map(SubschemaRef::patterns)
                    .filter(|(written, _)| written.text() == pattern.text());
                self.implies(&same.map(|(_, written)| written).collect::<Vec<_>>(), read)
            }),
            (AdditionalProperties, _) => {
                inner.all(|rest| self.implies(&[], rest) || alike.any(|writer| self.rest(writer, reader, rest)))
            }
            (PrefixItems | Items | AdditionalItems, _) => {
                let longest = flat
                    .iter()
                    .map(|writer| writer.tuple_length())
                    .fold(reader.tuple_length(), usize::max);
                (0..=longest).map(Step::Item).all(|step| {
                    let mut applied = reader.applied(step).into_iter().filter(|(under, _)| *under == keyword);
                    applied.all(|(_, read)| self.member(flat, reader, step, read))
                })
            }
            (UnevaluatedProperties | UnevaluatedItems, _) => inner
                .all(|rest| self.implies(&[], rest) || alike.any(|writer| self.unevaluated(writer, reader, keyword))),
            // Draft 4's exclusive flags, which count with their bounds.
            _ => true,
        }
    }

    /// For a writer that sends only the properties that it declares, where those can be listed.
    fn name_by_name(&mut self, flat: &[SubschemaRef<'a>], reader: SubschemaRef<'a>, keyword: Keyword) -> bool {
        let Some(layout) = self.declared_only else { return false };
        let Some(names) = flat.iter().find_map(|&writer| layout.names(writer)) else { return false };
        let readers = if keyword == Keyword::UnevaluatedProperties {
            flattened(&[reader])
        } else {
            vec![reader]
        };
        names.into_iter().map(Step::Property).all(|step| {
            let applied: Vec<_> = readers.iter().flat_map(|reader| reader.applied(step)).collect();
            let mut schemas: Vec<_> = applied
                .iter()
                .filter(|(under, _)| *under == keyword)
                .map(|(_, read)| *read)
                .collect();
            if keyword == Keyword::UnevaluatedProperties && applied.is_empty() {
                schemas.extend(reader.child(keyword));
            }
            schemas.into_iter().all(|read| self.member(flat, reader, step, read))
        })
    }

    pub(super) fn is_present(&self, flat: &[SubschemaRef<'a>], reader: SubschemaRef<'a>, name: &str) -> bool {
        flat.iter().any(|writer| writer.requirement(name).is_some())
            || self
                .rejected
                .is_some_and(|rejected| rejected.requirement(reader, name).is_some())
    }

    /// Whether `read`, which `reader` applies to one member, accepts all that the writer allows there.
    pub(super) fn member(
        &mut self,
        flat: &[SubschemaRef<'a>],
        reader: SubschemaRef<'a>,
        step: Step<&str>,
        read: SubschemaRef<'a>,
    ) -> bool {
        if self.rejected.is_some_and(|rejected| rejected.member(reader, step).is_some())
            || self.is_never_sent(flat, step)
        {
            return true;
        }
        // The declared schema mostly settles it, and no pattern needs compiling.
        if let Step::Property(name) = step
            && let Some(declared) = flat.iter().find_map(|writer| writer.property(name))
            && self.implies(&[declared], read)
        {
            return true;
        }
        let mut written = member_schemas(flat, step);
        // A branch that is yet to be chosen may declare the member, and then `unevaluated…` does not apply to it.
        let undecided = flat.iter().any(|writer| chooses(*writer));
        if undecided && flat.iter().all(|writer| writer.applied(step).is_empty()) {
            written.clear();
        }
        let is_open = written.iter().all(|written| written.truth == Some(true)) && cases(flat).is_none();
        let is_added =
            matches!(step, Step::Property(name) if flat.iter().all(|writer| writer.property(name).is_none()));
        self.overlooks_additions() && is_open && is_added || self.implies(&written, read)
    }

    /// Whether `rest`, the reader's `additionalProperties`, accepts all that `writer` can send its way.
    fn rest(&mut self, writer: SubschemaRef<'a>, reader: SubschemaRef<'a>, rest: SubschemaRef<'a>) -> bool {
        let mut declared = writer
            .named(Keyword::Properties)
            .filter(|(name, _)| reader.property(name).is_none());
        let kept: HashSet<&str> = reader.patterns().map(|(pattern, _)| pattern.text()).collect();
        writer
            .child(Keyword::AdditionalProperties)
            .is_some_and(|written| self.implies(&[written], rest))
            && writer
                .patterns()
                .all(|(pattern, written)| kept.contains(pattern.text()) || self.implies(&[written], rest))
            && declared.all(|(name, _)| {
                let step = Step::Property(name);
                reader
                    .applied(step)
                    .into_iter()
                    .all(|(_, read)| self.member(&[writer], reader, step, read))
            })
    }

    /// Good enough to skip a search for hazards, but no proof: it ignores which branch declares what.
    fn unevaluated(&mut self, writer: SubschemaRef<'a>, reader: SubschemaRef<'a>, keyword: Keyword) -> bool {
        let Some((written, read)) = writer.child(keyword).zip(reader.child(keyword)) else { return false };
        self.rejected.is_some()
            && self.implies(&[written], read)
            && declarations(writer).is_subset(&declarations(reader))
    }

    fn contains(&mut self, writer: SubschemaRef<'a>, reader: SubschemaRef<'a>) -> bool {
        let Some((written, read)) = writer.child(Keyword::Contains).zip(reader.child(Keyword::Contains)) else {
            return false;
        };
        let ((written_least, written_most), (least, most)) = (writer.contains_range(), reader.contains_range());
        written_least >= least
            && written_most <= most
            && self.implies(&[written], read)
            && (most.is_infinite() || self.implies(&[read], written))
    }

    fn conditional(&mut self, flat: &[SubschemaRef<'a>], types: Types, reader: SubschemaRef<'a>) -> bool {
        let Some(read) = reader.child(Keyword::If) else { return true };
        // Overlooking a property that is added to a condition would miss that the condition changed.
        let twin = self.exactly(|exact| {
            let mut is_same = |written| exact.implies(&[written], read) && exact.implies(&[read], written);
            flat.iter()
                .copied()
                .find(|writer| writer.child(Keyword::If).is_some_and(&mut is_same))
        });
        [Keyword::Then, Keyword::Else].into_iter().all(|branch| {
            let known: Vec<_> = flat.iter().copied().chain(twin.and_then(|twin| twin.child(branch))).collect();
            reader
                .child(branch)
                .is_none_or(|read| self.decide(&flattened(&known), types, read))
        })
    }

    /// Whether each of the writer's cases has a branch that accepts it.
    fn some_branch(
        &mut self,
        flat: &[SubschemaRef<'a>],
        types: Types,
        reader: SubschemaRef<'a>,
        keyword: Keyword,
    ) -> bool {
        let branches: Vec<SubschemaRef<'a>> = reader.branches(keyword).collect();
        // Branches mostly keep their order, so each search goes on where the last one ended.
        let mut next = 0;
        let mut is_taken = |case: &[SubschemaRef<'a>]| {
            let mut find = |types| {
                let mut order = (next..branches.len()).chain(0..next);
                let Some(index) = order.find(|&index| self.decide(case, types, branches[index])) else { return false };
                next = index + 1;
                true
            };
            find(types) || types.and(Types::common(case)).each().all(|name| find(Types::only(name)))
        };
        match cases(flat) {
            Some(mut cases) => cases.all(|case| is_taken(&case)),
            None => is_taken(flat),
        }
    }

    /// Whether the reader's `oneOf` branches exclude each other, or accept no more than those of a writer's.
    fn one_branch_at_most(&mut self, flat: &[SubschemaRef<'a>], reader: SubschemaRef<'a>) -> bool {
        let branches: Vec<Vec<SubschemaRef<'a>>> =
            reader.branches(Keyword::OneOf).map(|branch| flattened(&[branch])).collect();
        let apart = |(index, one): (usize, &Vec<SubschemaRef<'_>>)| {
            branches[..index].iter().all(|other| exclude_each_other(one, other))
        };
        if branches.len() <= FEW_BRANCHES && branches.iter().enumerate().all(apart) {
            return true;
        }
        // Seen from this side, a property that a branch has lost is an addition, and must not be overlooked.
        self.exactly(|exact| {
            let mut unions = flat.iter().filter(|writer| writer.list(Keyword::OneOf).len() == branches.len());
            unions.any(|writer| {
                let mut pairs = writer.branches(Keyword::OneOf).zip(&branches);
                pairs.all(|(written, read)| exact.decide(read, Types::ALL, written))
            })
        })
    }
}
