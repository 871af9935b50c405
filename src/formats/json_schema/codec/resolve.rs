//! What a reader makes of a writer's message. JSON is not converted: the reader refuses the message, or takes it as it
//! is and makes no use of the properties that it does not declare.

use foldhash::HashSet;

use super::decode::decode;
use super::fault::{Fault, Reason};
use super::rejected::AlreadyRejected;
use super::validate::{Validator, missing_names};
use crate::base::finding::Found;
use crate::base::{Both, Rule, SchemaPath, Value};
use crate::formats::codec::{DecodeError, Decoded, Loss, LossKind, Reading, Resolver};
use crate::formats::json_schema::compat::Rejection;
use crate::formats::json_schema::model::graph::{Entry, Id, SubschemaRef};
use crate::formats::json_schema::model::layout::{Layout, PartId, UNDESCRIBED};
use crate::formats::json_schema::model::step::{Step, members};
use crate::formats::json_schema::syntax::keyword::Keyword;
use crate::rules::json as rules;

/// All that depends on the two schemas alone is worked out once, here.
pub(crate) struct JsonResolver<'a> {
    layouts: Both<&'a Layout>,
    rejections: Vec<Found<Rejection>>,
    rejected: AlreadyRejected<'a>,
}

impl<'a> JsonResolver<'a> {
    /// A failure that one of `rejections` explains gets that finding's rule and path.
    pub(crate) fn new(layouts: Both<&'a Layout>, rejections: Vec<Found<Rejection>>) -> Self {
        let rejected = AlreadyRejected::new(&layouts.reader.graph, rejections.iter().map(|rejection| &rejection.cause));
        Self { layouts, rejections, rejected }
    }
}

impl Resolver for JsonResolver<'_> {
    fn read(&self, bytes: &[u8]) -> Result<Reading, DecodeError> {
        let (Decoded { value, length }, formats) = decode(&self.layouts.writer.graph, bytes)?;
        let reader = &*self.layouts.reader.graph;
        let mut walk = Walk {
            plan: self,
            validator: Validator::for_message(reader, formats, length),
            steps: Vec::new(),
            visited: HashSet::default(),
            losses: Vec::new(),
            reported: HashSet::default(),
        };
        let is_read = walk.validator.check(reader.root(), &value).is_ok();
        if let Err(limit) = walk.validator.exceeded() {
            return Err(DecodeError { path: SchemaPath::default(), offset: 0, kind: limit.into() });
        }
        if is_read {
            walk.dropped(self.layouts.map(|layout| layout.root), &value);
        } else {
            walk.failures(reader.root(), &value);
        }
        let losses = walk.losses;
        Ok(Reading { value: if is_read { Some(value) } else { None }, losses, length })
    }
}

/// Collects the losses of one message.
struct Walk<'a, 'v> {
    plan: &'a JsonResolver<'a>,
    validator: Validator<'a>,
    /// From the top of the message to the value at hand.
    steps: Vec<Step<&'v str>>,
    visited: HashSet<(Id, *const Value)>,
    losses: Vec<Loss>,
    reported: HashSet<(SchemaPath, String, Option<Rule>)>,
}

impl<'a, 'v> Walk<'a, 'v> {
    /// Every failure, where the validator stops at the first.
    fn failures(&mut self, sub: SubschemaRef<'a>, value: &'v Value) {
        if !self.visited.insert((sub.id, value)) {
            return;
        }
        if sub.truth == Some(false) || self.validator.exceeded().is_err() {
            return self.fails(sub, self.plan.rejected.schema(sub), &Fault::new(sub, Reason::Forbidden));
        }
        for entry in &sub.get().entries {
            let Err(fault) = self.validator.check_entry(sub, entry, value) else { continue };
            let rejection = self.plan.rejected.keyword(sub, entry.keyword);
            if entry.keyword.applies_to_members() {
                self.member_failures(sub, entry.keyword, value);
            } else if entry.keyword == Keyword::Required {
                for name in missing_names(entry, value) {
                    let rejection = self.plan.rejected.requirement(sub, name).or(rejection);
                    self.fails(sub, rejection, &Fault::new(sub, Reason::Missing(Keyword::Required, name.into())));
                }
            } else {
                self.keyword_failures(sub, entry, value, &fault);
            }
        }
    }

    fn keyword_failures(&mut self, sub: SubschemaRef<'a>, entry: &'a Entry, value: &'v Value, fault: &Fault<'a>) {
        let rejection = self.plan.rejected.keyword(sub, entry.keyword);
        let inner: Vec<SubschemaRef<'a>> = match entry.keyword {
            keyword if keyword.is_conjunction() => entry.schemas().map(|id| sub.graph.sub(id)).collect(),
            Keyword::AnyOf | Keyword::OneOf => Vec::from_iter(self.validator.closest_branch(sub, entry.keyword, value)),
            Keyword::If => Vec::from_iter(self.validator.conditional_branch(sub, value).map(|(_, schema)| schema)),
            Keyword::DependentSchemas => {
                let brought = sub.named(entry.keyword).filter(|(name, _)| value.field(name).is_some());
                brought.map(|(_, schema)| schema).collect()
            }
            _ => Vec::new(),
        };
        if inner.is_empty() || rejection.is_some() || self.plan.rejected.schema(sub).is_some() {
            self.fails(sub, rejection, fault);
        } else {
            inner.into_iter().for_each(|inner| self.failures(inner, value));
        }
    }

    fn member_failures(&mut self, sub: SubschemaRef<'a>, keyword: Keyword, value: &'v Value) {
        let rejected = &self.plan.rejected;
        for (step, member) in members(value) {
            for schema in self.validator.schemas_under(sub, keyword, value, step) {
                let Err(fault) = self.validator.check(schema, member) else { continue };
                let rejection = rejected
                    .member(sub, step)
                    .or(rejected.keyword(sub, keyword))
                    .or(rejected.schema(sub));
                if rejection.is_some() {
                    self.fails(sub, rejection, &fault.inside(step));
                } else {
                    self.steps.push(step);
                    self.failures(schema, member);
                    self.steps.pop();
                }
            }
        }
    }

    /// `sub` refuses the value at hand. `rejection` is the one about the failing keyword, if there is one.
    fn fails(&mut self, sub: SubschemaRef<'a>, rejection: Option<usize>, fault: &Fault<'a>) {
        let steps = self.steps_in_any_message();
        match rejection
            .or(self.plan.rejected.schema(sub))
            .map(|position| &self.plan.rejections[position])
        {
            Some(Found { finding, cause }) => {
                self.report(LossKind::Fails, cause.conflict.path(sub, &steps), Some(finding.rule))
            }
            None => self.report(LossKind::Fails, fault.schema_path(&steps), None),
        }
    }

    /// The properties in `value` that the writer declares and the reader leaves out.
    fn dropped(&mut self, parts: Both<PartId>, value: &'v Value) {
        let layouts = self.plan.layouts;
        if parts.reader == UNDESCRIBED || parts.writer == UNDESCRIBED {
            return;
        }
        for (step, member) in members(value) {
            self.steps.push(step);
            match layouts.zip(parts).map(|(layout, part)| layout.member(part, step)) {
                Both { reader: Some(reader), writer: Some(writer) } => self.dropped(Both { reader, writer }, member),
                Both { reader: None, writer: Some(_) } if layouts.reader.owner(parts.reader).is_some() => {
                    if let Step::Property(name) = step
                        && let Some(schema) = layouts.writer.declaration(parts.writer, name)
                    {
                        let path = schema.path_from(&self.steps_in_any_message());
                        self.report(LossKind::Dropped, path, Some(rules::READER_MISSING_WRITER_PROPERTY));
                    }
                }
                _ => {}
            }
            self.steps.pop();
        }
    }

    /// The way to the value at hand, without its positions in arrays.
    fn steps_in_any_message(&self) -> Vec<Step> {
        self.steps
            .iter()
            .map(|step| if step.is_property() { step.owned() } else { Step::OtherItem })
            .collect()
    }

    fn report(&mut self, kind: LossKind, path: SchemaPath, rule: Option<Rule>) {
        if self.reported.insert((path.clone(), path.data_path(), rule)) {
            self.losses.push(Loss { kind, path, rule });
        }
    }
}
