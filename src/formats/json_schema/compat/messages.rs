//! Puts a breach into words.

use super::breach::{Breach, Change, Code, FORGIVEN, Trigger};
use super::scalars;
use super::tree::{Criterion, Kind, NodeRef};
use crate::base::finding::{Finding, Side};
use crate::base::{Location, shorten};
use crate::formats::document::literal;
use crate::formats::json_schema::model::graph::{Step, SubschemaRef};
use crate::formats::json_schema::model::naming::{at_place, joined};
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};
use crate::rules::{Rule, json as rules};

/// How many values or alternatives a message lists.
const LISTED: usize = 4;

const LENIENT: &str = "set `json-policy = \"lenient\"` (the registry must be set to it too)";

pub(super) fn finding(breach: &Breach<'_>, candidate: Side, codes: &[Code]) -> Finding {
    let words = Words { writer: breach.writer, reader: breach.reader, candidate, codes: &breach.codes };
    let finding = match &breach.change {
        Change::Type => words.type_changed(),
        Change::Keyword(keyword @ (Keyword::Enum | Keyword::Const)) => words.values_removed(*keyword),
        Change::Keyword(keyword) => words.tightened(*keyword),
        Change::PartAdded(keyword) => words.part_added(*keyword),
        Change::AlternativeRemoved => words.alternative_removed(),
        Change::Combinator => words.combinator_changed(),
        Change::AddedToOpen(step) => words.added_to_open(step),
        Change::AddedUncovered(step) => words.uncovered(step, Side::Reader),
        Change::RemovedUncovered(step) => words.uncovered(step, Side::Writer),
        Change::RemovedFromClosed(step) => words.removed_from_closed(step),
        Change::Required(name) => words.required(name),
        Change::Dependency(keyword, name) => words.dependency(*keyword, name),
        Change::Throws(trigger) => words.throws(*trigger),
    };
    finding.codes(codes.iter().copied())
}

struct Words<'a> {
    writer: NodeRef<'a>,
    reader: NodeRef<'a>,
    candidate: Side,
    /// The breach's own codes, which a union around it may mask.
    codes: &'a [Code],
}

impl<'a> Words<'a> {
    /// Names come from the candidate, so that one edit has one path in both directions.
    fn subject(&self) -> SubschemaRef<'a> {
        self.for_candidate(self.reader, self.writer).sub()
    }

    fn for_candidate<T>(&self, as_reader: T, as_writer: T) -> T {
        if self.candidate == Side::Reader { as_reader } else { as_writer }
    }

    fn about(&self, rule: Rule, message: &str) -> Finding {
        Finding::new(rule, self.subject().path(), format!("{message} {}", at_place(&self.subject().name())))
    }

    /// `message` gets the member's noun and name, such as "property `customer.email`".
    fn about_member(&self, rule: Rule, step: &Step, message: impl FnOnce(&str) -> String) -> Finding {
        let extended = |way: String| match step {
            Step::Property(name) => joined(way, name),
            Step::Item(index) => format!("{way}[{index}]"),
            Step::OtherProperty | Step::OtherItem => way,
        };
        let noun = if matches!(step, Step::Property(_)) { "property" } else { "tuple item" };
        let member = format!("{noun} `{}`", shorten(&extended(self.subject().name()), 120));
        Finding::new(rule, extended(self.subject().path()), message(&member))
    }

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
        let kept = scalars::value_keys(reader, keyword);
        let values = writer.values(keyword).unwrap_or_default().iter();
        let lost: Vec<_> = values
            .filter(|node| !kept.contains(&scalars::value_key(writer, node)))
            .collect();
        let shown = |node: &&_| format!("`{}`", literal::brief(node));
        let plural = if lost.len() == 1 { "" } else { "s" };
        let message = format!("reader missing writer {} value{plural} {}", keyword.name(), list(&lost, shown, ", "));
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
                format!("reader `{name}` {} is stricter than the writer's {}", shorten(read, 30), shorten(written, 30)),
            ),
            _ => {
                (rules::BOUND_TIGHTENED, format!("reader has `{}`, which the writer lacks,", written_as(reader).name()))
            }
        };
        let help = self.for_candidate(
            "stay as permissive as the earlier version, and enforce the new limit in the producer's code",
            "keep the earlier limit until every consumer has dropped it",
        );
        let has_own = self.writer.with(keyword).is_some();
        self.about(rule, &message)
            .detail(format!("{name}: {} -> {}", written.as_deref().unwrap_or("*"), read.as_deref().unwrap_or("*")))
            .reader(reader.keyword_at(written_as(reader)), "stricter")
            .writer(
                writer.keyword_at(written_as(writer)),
                if has_own { "allows more".into() } else { format!("no `{name}`") },
            )
            .help(self.or_lenient(help))
    }

    fn part_added(&self, keyword: Keyword) -> Finding {
        let name = keyword.spelling(self.reader.sub().draft);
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
        // The writer's side is the branch itself, which has the same name as its union.
        let message = format!("reader missing writer alternative `{written}` {}", at_place(&self.subject().name()));
        Finding::new(rules::ALTERNATIVE_REMOVED, self.subject().name(), message)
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

    fn added_to_open(&self, step: &Step) -> Finding {
        let (writer, reader) = (self.writer.sub(), self.reader.sub());
        let Step::Property(name) = step else {
            let message = |item: &str| format!("reader restricts {item}, which the writer leaves open");
            return (self.about_member(rules::TUPLE_CHANGED, step, message).detail("added to open"))
                .reader(member_at(reader, step), "declared here")
                .writer(writer.keyword_at(Keyword::PrefixItems), "any value may follow")
                .help("keep the tuple's length, or close it in a new subject so that it can grow");
        };
        let is_required = reader.requirement(name).is_some();
        let close =
            "close the object with `\"additionalProperties\": false` (once, as an accepted break or a new subject)";
        let help = match (self.candidate, self.is_forgivable()) {
            (Side::Reader, true) => format!("{LENIENT}, or {close}"),
            (Side::Reader, false) => format!("make it optional; then {LENIENT}, or {close}"),
            (Side::Writer, _) => {
                self.or_lenient("keep the property declared, so that its name cannot take another type")
            }
        };
        let message = |property: &str| match is_required {
            true => {
                format!("reader requires {property}, which the writer's open object may omit or fill with anything")
            }
            false => format!("reader adds {property}, which the writer's open object may already fill with anything"),
        };
        self.about_member(rules::PROPERTY_ADDED_TO_OPEN_OBJECT, step, message)
            .detail(if is_required { "required" } else { "optional" })
            .reader(member_at(reader, step), "restricts its value")
            .writer(writer.keyword_at(Keyword::Properties), "open: any other property may have any value")
            .help(help)
    }

    fn removed_from_closed(&self, step: &Step) -> Finding {
        let is_property = matches!(step, Step::Property(_));
        let (rule, whole) = if is_property {
            (rules::PROPERTY_REMOVED_FROM_CLOSED_OBJECT, "object")
        } else {
            (rules::TUPLE_CHANGED, "tuple")
        };
        let help = self.for_candidate(
            "keep it declared, as optional, for as long as messages hold it",
            "let consumers accept it before producers write it",
        );
        self.about_member(rule, step, |member| format!("reader missing writer {member}, and its {whole} is closed"))
            .detail("removed from closed")
            .reader(rest_at(self.reader.sub(), step), "allows no others")
            .writer(member_at(self.writer.sub(), step), "may be written")
            .help(self.or_lenient(help))
    }

    /// `declarer` has the member, and the other side a schema for all that it does not declare.
    fn uncovered(&self, step: &Step, declarer: Side) -> Finding {
        let (writer, reader) = (self.writer.sub(), self.reader.sub());
        let rule = if matches!(step, Step::Property(_)) {
            rules::PROPERTY_NOT_COVERED
        } else {
            rules::TUPLE_CHANGED
        };
        let finding = match declarer {
            Side::Reader => self
                .about_member(rule, step, |member| {
                    format!("reader {member} cannot read what the writer allows under that name")
                })
                .detail("added")
                .reader(member_at(reader, step), "declared here")
                .writer(rest_at(writer, step), "gives it another schema"),
            Side::Writer => self
                .about_member(rule, step, |member| {
                    format!("reader missing writer {member}, and its schema for the rest cannot read it")
                })
                .detail("removed")
                .reader(rest_at(reader, step), "applies to it instead")
                .writer(member_at(writer, step), "may be written"),
        };
        finding.help(if declarer == self.candidate {
            "give it the schema that the earlier version has for undeclared members"
        } else {
            "keep it declared"
        })
    }

    fn required(&self, name: &str) -> Finding {
        let (writer, reader, step) = (self.writer.sub(), self.reader.sub(), Step::Property(name.into()));
        let declared = writer.property(name);
        let message = |property: &str| match declared {
            Some(_) => format!("reader requires {property}, which the writer may omit"),
            None => format!("writer missing reader {property}, which is required"),
        };
        self.about_member(rules::PROPERTY_MADE_REQUIRED, &step, message)
            .reader(reader.requirement(name).map_or_else(|| reader.head(), |span| reader.at(span)), "required")
            .writer(
                declared.map_or_else(|| writer.keyword_at(Keyword::Properties), SubschemaRef::head),
                if declared.is_some() { "optional" } else { "not among these" },
            )
            .help(self.for_candidate(
                "leave it out of `required`: earlier messages lack it",
                "keep it required until no consumer requires it",
            ))
    }

    fn dependency(&self, keyword: Keyword, name: &str) -> Finding {
        let key_at = |sub: SubschemaRef<'_>| {
            let set = sub
                .name_sets()
                .filter(|_| keyword == Keyword::DependentRequired)
                .and_then(|sets| sets.get(name));
            let schema = || sub.by_name(keyword, name).map(SubschemaRef::head);
            set.map(|set| sub.at(set.span)).or_else(schema).unwrap_or_else(|| sub.head())
        };
        let message = format!("reader demands more than the writer does of an object with `{}`", shorten(name, 60));
        self.about(rules::DEPENDENCY_ADDED, &message)
            .detail(format!("{}: {name}", keyword.name()))
            .reader(key_at(self.reader.sub()), "demanded when it is present")
            .writer(key_at(self.writer.sub()), "demands less")
            .help(self.for_candidate(
                "enforce the new dependency in the producer's code instead",
                "keep the dependency until every consumer has dropped it",
            ))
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
            self.subject().path(),
            format!("the registry fails {}, where {cause}", at_place(&self.subject().name())),
        );
        (finding.detail(keyword.name()).help(help))
            .reader(self.reader.sub().keyword_at(keyword), "compared with this")
            .writer(self.writer.sub().keyword_at(keyword), "the registry throws here")
    }

    fn is_forgivable(&self) -> bool {
        self.codes.iter().all(|code| FORGIVEN.contains(code))
    }

    fn or_lenient(&self, help: &str) -> String {
        if self.is_forgivable() {
            format!("{help}, or {LENIENT}")
        } else {
            help.to_owned()
        }
    }
}

/// The keyword under which `member` of the allOf `whole` is written.
pub(super) fn part_keyword(whole: NodeRef<'_>, member: NodeRef<'_>) -> Keyword {
    if whole.node().is_implicit() {
        own_keyword(member).unwrap_or(Keyword::AllOf)
    } else {
        Keyword::AllOf
    }
}

/// The keyword that makes the node what it is.
fn own_keyword(at: NodeRef<'_>) -> Option<Keyword> {
    let mut written = at.sub().get().entries.iter().map(|entry| entry.keyword);
    let is_own = |keyword: &Keyword| at.node().keywords.has(*keyword);
    Some(Keyword::Type).filter(is_own).or_else(|| written.find(is_own))
}

fn kind_at(at: NodeRef<'_>) -> Location {
    own_keyword(at).map_or_else(|| at.sub().head(), |keyword| at.sub().keyword_at(keyword))
}

fn member_at(sub: SubschemaRef<'_>, step: &Step) -> Location {
    let member = match step {
        Step::Property(name) => sub.property(name),
        Step::Item(index) => sub.list(Keyword::PrefixItems).get(*index).map(|&id| sub.graph.sub(id)),
        Step::OtherProperty | Step::OtherItem => None,
    };
    member.unwrap_or(sub).head()
}

/// What `sub` says of a member that it does not declare.
fn rest_at(sub: SubschemaRef<'_>, step: &Step) -> Location {
    use Keyword::*;
    let keywords = match step {
        Step::Property(name) => match sub.patterns().find(|(pattern, _)| pattern.matches(name) == Some(true)) {
            Some((_, schema)) => return schema.head(),
            None => [AdditionalProperties, UnevaluatedProperties, PatternProperties],
        },
        _ => [AdditionalItems, Items, UnevaluatedItems],
    };
    keywords
        .into_iter()
        .find(|&keyword| sub.has(keyword))
        .map_or_else(|| sub.head(), |keyword| sub.keyword_at(keyword))
}

/// A node's type in a few words, `depth` levels of members deep.
fn describe(at: NodeRef<'_>, depth: usize) -> String {
    let sub = at.sub();
    let word = match at.kind() {
        Kind::Typed(Type::Number) if at.node().integer => "integer",
        Kind::Typed(name) => name.name(),
        Kind::Const => {
            let value: String = sub.values(Keyword::Const).into_iter().flatten().map(literal::brief).collect();
            return format!("const {value}");
        }
        Kind::Ref => {
            return format!(
                "$ref {}",
                sub.child(Keyword::Ref)
                    .map(SubschemaRef::name)
                    .filter(|name| !name.is_empty())
                    .unwrap_or("#".into())
            );
        }
        Kind::Combined(criterion) if depth == 0 || at.node().members.is_empty() => criterion.keyword().name(),
        Kind::Combined(criterion) => {
            let joint = if criterion == Criterion::All { " and " } else { " or " };
            let mut words: Vec<String> = at.members().map(|member| describe(member, depth - 1)).collect();
            words.dedup();
            let text = list(&words, String::clone, joint);
            return if depth == 1 && words.len() > 1 { format!("({text})") } else { text };
        }
        Kind::Enum => "enum",
        Kind::Not => "not",
        Kind::Conditional => "if",
        Kind::Empty | Kind::True => "any",
        Kind::False => "false",
    };
    word.to_owned()
}

fn list<T>(items: &[T], shown: impl Fn(&T) -> String, joint: &str) -> String {
    let mut words: Vec<String> = items.iter().take(LISTED).map(shown).collect();
    words.extend((items.len() > LISTED).then(|| format!("{} more", items.len() - LISTED)));
    words.join(joint)
}
