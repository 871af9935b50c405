//! Puts a conflict into words, and gives it the exact facts that its words leave out.

use super::codes::FORGIVEN;
use super::conflict::{Conflict, Mismatch, Trigger};
use super::describe::{describe, kind_at, list};
use super::tree::{Kind, NodeRef};
use super::values;
use super::words::Words;
use crate::base::finding::Finding;
use crate::base::{Both, Side, Value, shorten, width};
use crate::formats::document::literal;
use crate::formats::json_schema::model::fingerprint::Fingerprints;
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::model::meaning::member_schemas;
use crate::formats::json_schema::model::naming::{at_place, without_branches};
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::Keyword;
use crate::rules::json as rules;

/// What all findings of one comparison share.
pub(super) struct Context<'a> {
    pub(super) candidate: Side,
    /// Whether the registry has a lenient policy to choose.
    pub(super) has_policies: bool,
    pub(super) is_lenient: bool,
    pub(super) fingerprints: Fingerprints<'a>,
}

/// `steps` lead from the top of a message to the values of the two nodes.
pub(super) fn finding<'a>(mismatch: &Mismatch<'a>, steps: &[Step], context: &mut Context<'a>) -> Finding {
    let Both { reader, writer } = mismatch.nodes;
    // Names come from the candidate, so that one edit has one path in both directions.
    let path = mismatch.conflict.path(mismatch.nodes.side(context.candidate).sub(), steps);
    let words = Words {
        writer,
        reader,
        candidate: context.candidate,
        name: without_branches(&path),
        path,
        is_lenient: context.is_lenient,
        can_be_lenient: context.has_policies && !context.is_lenient,
        is_forgivable: mismatch.codes.iter().all(|code| FORGIVEN.contains(code)),
    };
    let finding = match &mismatch.conflict {
        Conflict::Type => words.type_changed(),
        Conflict::Keyword(keyword @ (Keyword::Enum | Keyword::Const)) => words.values_removed(*keyword),
        Conflict::Keyword(keyword) => words.tightened(*keyword),
        Conflict::PartAdded(keyword) => words.part_added(*keyword),
        Conflict::AlternativeRemoved => words.alternative_removed(),
        Conflict::Combinator => words.combinator_changed(),
        Conflict::AddedToOpen(step) => words.added_to_open(step),
        Conflict::AddedUncovered(step) => words.uncovered(step, Side::Reader),
        Conflict::RemovedUncovered(step) => words.uncovered(step, Side::Writer),
        Conflict::RemovedFromClosed(step) => words.removed_from_closed(step),
        Conflict::Required(name) => words.required(name),
        Conflict::Dependency(keyword, name) => words.dependency(*keyword, name),
        Conflict::Throws(trigger) => words.throws(*trigger),
    };
    match facts(mismatch, &mut context.fingerprints) {
        Some(facts) => finding.fact("writer", facts.writer).fact("reader", facts.reader),
        None => finding,
    }
}

/// What each side has at the conflict. `None` where the finding's path and detail already say all of that.
fn facts<'a>(mismatch: &Mismatch<'a>, fingerprints: &mut Fingerprints<'a>) -> Option<Both<Value>> {
    let subs = mismatch.nodes.map(NodeRef::sub);
    Some(match &mismatch.conflict {
        Conflict::Required(_) | Conflict::RemovedFromClosed(_) => return None,
        Conflict::Keyword(keyword) if subs.reader.child(*keyword).is_none() => return None,
        Conflict::Keyword(keyword) | Conflict::PartAdded(keyword) | Conflict::Dependency(keyword, _) => {
            subs.map(|sub| fingerprints.of_keyword(sub, *keyword))
        }
        Conflict::Type | Conflict::Combinator | Conflict::Throws(_) => subs.map(|sub| fingerprints.of_schema(sub)),
        // The reader's other branches are no part of this edit.
        Conflict::AlternativeRemoved => Both { reader: Value::Null, writer: fingerprints.of_schema(subs.writer) },
        Conflict::AddedToOpen(step) | Conflict::AddedUncovered(step) | Conflict::RemovedUncovered(step) => {
            subs.map(|sub| {
                let schemas = member_schemas(&[sub], step.borrowed());
                schemas.into_iter().map(|schema| fingerprints.of_schema(schema)).collect()
            })
        }
    })
}

impl Words<'_> {
    fn type_changed(&self) -> Finding {
        let (written, read) = (describe(self.writer, 2), describe(self.reader, 2));
        let help = if [self.writer, self.reader].iter().any(|side| side.kind() == Kind::Ref) {
            "the registry follows only one `$ref` at a time: refer straight to the schema, not to another `$ref`"
        } else if matches!(
            (self.writer.kind(), self.reader.kind()),
            (Kind::Const, Kind::Enum) | (Kind::Enum, Kind::Const)
        ) {
            "the registry takes `const` and `enum` for different types: keep the keyword that the earlier version has"
        } else {
            self.for_candidate(
                "accept the earlier type as well, or carry the new type in a new property",
                "keep writing the earlier type until every consumer accepts the new one",
            )
        };
        self.about(rules::TYPE_CHANGED, &format!("reader type `{read}` cannot read writer type `{written}`"))
            .detail(format!("{written} -> {read}"))
            .reader(kind_at(self.reader), format!("reads {read}"))
            .writer(kind_at(self.writer), format!("writes {written}"))
            .help(help)
    }

    fn values_removed(&self, keyword: Keyword) -> Finding {
        let (writer, reader) = (self.writer.sub(), self.reader.sub());
        let kept = values::value_keys(reader, keyword);
        let written = writer.values(keyword).unwrap_or_default().iter();
        let lost: Vec<_> = written
            .filter(|node| !kept.contains(&values::value_key(writer, node)))
            .collect();
        let quoted = |node: &&_| format!("`{}`", literal::brief(node));
        let plural = if lost.len() == 1 { "" } else { "s" };
        let message = format!("reader missing writer {} value{plural} {}", keyword.name(), list(&lost, quoted, ", "));
        let mut detail: Vec<String> = lost.iter().map(|node| literal::written(node, literal::Layout::Tight)).collect();
        detail.sort_unstable();
        self.about(rules::ENUM_VALUE_REMOVED, &message)
            .detail(detail.join(","))
            .reader(reader.keyword_at(keyword), "not among these")
            .writer(lost.first().map_or_else(|| writer.head(), |node| writer.at(node.span)), "may be written")
            .help(self.for_candidate(
                "keep accepting every earlier value for as long as messages hold it",
                "let consumers accept the new value before producers write it",
            ))
    }

    fn tightened(&self, keyword: Keyword) -> Finding {
        use Keyword::*;
        let (writer, reader) = (self.writer.sub(), self.reader.sub());
        // `contains` brings a `minContains` of 1 with it.
        let written_as =
            |sub: SubschemaRef<'_>| if keyword == MinContains && !sub.has(keyword) { Contains } else { keyword };
        let value = |side: NodeRef<'_>| match side.with(keyword)?.text(keyword) {
            Some(text) => Some(text.to_owned()),
            None => side.number(keyword).map(|number| number.to_string()),
        };
        let (written, read, name) = (value(self.writer), value(self.reader), keyword.name());
        let closes = reader.child(keyword).is_some_and(|rest| rest.truth == Some(false));
        let verb = if closes { "forbids" } else { "restricts" };
        let (rule, message) = match (keyword, &written, &read) {
            (AdditionalProperties | UnevaluatedProperties, ..) => (
                rules::ADDITIONAL_PROPERTIES_RESTRICTED,
                format!("reader {verb} the undeclared properties that the writer allows"),
            ),
            (Items | AdditionalItems | UnevaluatedItems, ..) => {
                (rules::ITEMS_RESTRICTED, format!("reader `{name}` {verb} array items that the writer allows"))
            }
            (Not, ..) => (rules::NOT_EXTENDED, "reader `not` may exclude more than the writer's".to_owned()),
            (Pattern, Some(_), _) => (rules::PATTERN_CHANGED, "reader `pattern` differs from the writer's".to_owned()),
            (Pattern, None, _) => (rules::PATTERN_CHANGED, "reader has a `pattern` that the writer lacks".to_owned()),
            (_, Some(written), Some(read)) => (
                rules::BOUND_TIGHTENED,
                format!(
                    "reader `{name}` {} is stricter than the writer's {}",
                    shorten(read, width::VALUE),
                    shorten(written, width::VALUE)
                ),
            ),
            _ => {
                (rules::BOUND_TIGHTENED, format!("reader has `{}`, which the writer lacks,", written_as(reader).name()))
            }
        };
        let help = self.for_candidate(
            "stay as permissive as the earlier version, and enforce the new limit in the producer's code",
            "keep the earlier limit until every consumer has dropped it",
        );
        let writer_has_it = self.writer.with(keyword).is_some();
        self.about(rule, &message)
            .detail(format!("{name}: {} -> {}", written.as_deref().unwrap_or("*"), read.as_deref().unwrap_or("*")))
            .reader(reader.keyword_at(written_as(reader)), "stricter")
            .writer(
                writer.keyword_at(written_as(writer)),
                if writer_has_it { "allows more".into() } else { format!("no `{name}`") },
            )
            .help(self.or_lenient(help))
    }

    fn part_added(&self, keyword: Keyword) -> Finding {
        let name = self.reader.sub().spelling(keyword);
        // A keyword of the old type was left behind, and the registry takes the new type for the addition.
        if keyword == Keyword::Type
            && self.writer.sub().has(Keyword::Type)
            && let Some(typed) = self.reader.members().find(|member| member.with(Keyword::Type).is_some())
        {
            let retyped = Words { reader: typed, path: self.path.clone(), name: self.name.clone(), ..*self };
            return Finding { rule: rules::CONSTRAINT_ADDED, ..retyped.type_changed().detail(name) };
        }
        self.about(rules::CONSTRAINT_ADDED, &format!("reader has a constraint under `{name}` that the writer lacks"))
            .detail(name)
            .reader(self.reader.sub().keyword_at(keyword), "one more constraint")
            .writer(kind_at(self.writer), "without it")
            .help(self.for_candidate(
                "the registry refuses any added constraint: enforce it in the producer's code instead",
                "keep the constraint until every consumer has dropped it",
            ))
    }

    fn alternative_removed(&self) -> Finding {
        let written = describe(self.writer, 2);
        self.about(rules::ALTERNATIVE_REMOVED, &format!("reader missing writer alternative `{written}`"))
            .detail(format!("{written} from {}", self.writer.sub().path()))
            .reader(kind_at(self.reader), "no alternative of its own for it")
            .writer(kind_at(self.writer), "may be written")
            .help(self.for_candidate(
                "keep one alternative for each of the earlier version's: the registry pairs them one to one",
                "let consumers accept the new alternative before producers write it",
            ))
    }

    fn combinator_changed(&self) -> Finding {
        let shape = |side: NodeRef<'_>| match side.criterion() {
            Some(criterion) if side.node().keywords.has(criterion.keyword()) => {
                format!("{} of {}", criterion.keyword().name(), describe(side, 2))
            }
            _ => describe(side, 2),
        };
        let (written, read) = (shape(self.writer), shape(self.reader));
        self.about(
            rules::COMBINATOR_CHANGED,
            &format!("reader `{read}` is combined differently from writer `{written}`"),
        )
        .detail(format!("{written} -> {read}"))
        .reader(kind_at(self.reader), "combined this way")
        .writer(kind_at(self.writer), "combined another way")
        .help("the registry compares shapes, not meanings: keep the earlier version's keywords and their nesting")
    }

    fn throws(&self, trigger: Trigger) -> Finding {
        let (keyword, cause, help) = match trigger {
            Trigger::NullConstant => (
                Keyword::Const,
                "the writer's `const` is null",
                "write `\"type\": \"null\"` instead; a version that is already registered needs a waiver or a new subject",
            ),
            Trigger::ExclusiveMaximumLowered => (
                Keyword::ExclusiveMaximum,
                "the reader lowers or respells `exclusiveMaximum` and has no `maximum`",
                "keep `exclusiveMaximum` exactly as the earlier version writes it",
            ),
            Trigger::FractionalMultiple => (
                Keyword::MultipleOf,
                "`multipleOf` changes and the writer's is below 1",
                "keep `multipleOf` exactly as the earlier version writes it",
            ),
            Trigger::ConnectType => (
                Keyword::ConnectType,
                "the type changes and `connect.type` is not a string",
                "make `connect.type` a string",
            ),
            Trigger::EndlessUnion => (
                Keyword::Ref,
                "a union refers straight back to itself",
                "remove the branch that leads back to its own union",
            ),
            Trigger::MixedDependencies => (
                Keyword::DependentSchemas,
                "a branch has dependencies both on names and on schemas",
                "move the branch into a definition and use `$ref`, or write each name list as `{\"required\": […]}`",
            ),
            Trigger::RecursiveDefinitions => {
                (Keyword::Defs, "a branch has recursive `$defs` of its own", "move the definitions to the root")
            }
        };
        let finding = Finding::new(
            rules::REGISTRY_CANNOT_COMPARE,
            self.path.clone(),
            format!("the registry fails {}, where {cause}", at_place(&self.name)),
        );
        (finding.detail(keyword.name()).help(help))
            .reader(self.reader.sub().keyword_at(keyword), "compared with this")
            .writer(self.writer.sub().keyword_at(keyword), "the registry throws here")
    }
}
