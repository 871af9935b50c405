//! The messages about one property, tuple item or dependency.

use super::describe::{member_at, rest_at};
use super::words::{LENIENT, Words};
use crate::base::finding::Finding;
use crate::base::{Side, shorten, width};
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::Keyword;
use crate::rules::json as rules;

impl Words<'_> {
    pub(super) fn added_to_open(&self, step: &Step) -> Finding {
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
        let help = match self.candidate {
            Side::Writer => self.or_lenient("keep the property declared, so that its name cannot take another type"),
            Side::Reader if self.is_lenient => "leave it out of `required`: earlier messages lack it".to_owned(),
            Side::Reader => {
                let first = if self.is_forgivable { "" } else { "make it optional; then " };
                let or_lenient = if self.can_be_lenient { format!("{LENIENT}, or ") } else { String::new() };
                format!("{first}{or_lenient}{close}")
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

    pub(super) fn removed_from_closed(&self, step: &Step) -> Finding {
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
    pub(super) fn uncovered(&self, step: &Step, declarer: Side) -> Finding {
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

    pub(super) fn required(&self, name: &str) -> Finding {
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

    pub(super) fn dependency(&self, keyword: Keyword, name: &str) -> Finding {
        let key_at = |sub: SubschemaRef<'_>| {
            let set = sub.name_sets().and_then(|sets| sets.get(name));
            match set {
                Some(set) if keyword == Keyword::DependentRequired => sub.at(set.span),
                _ => sub.by_name(keyword, name).unwrap_or(sub).head(),
            }
        };
        let message =
            format!("reader demands more than the writer does of an object with `{}`", shorten(name, width::NAME));
        self.about(rules::DEPENDENCY_ADDED, &message)
            .detail(format!("{}: {name}", keyword.name()))
            .reader(key_at(self.reader.sub()), "demanded when it is present")
            .writer(key_at(self.writer.sub()), "demands less")
            .help(self.for_candidate(
                "enforce the new dependency in the producer's code instead",
                "keep the dependency until every consumer has dropped it",
            ))
    }
}
