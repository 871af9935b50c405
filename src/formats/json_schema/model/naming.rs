//! How findings name a subschema and point at it.

use super::graph::{Position, SubschemaRef};
use super::step::Step;
use crate::base::{Location, PathStep, SchemaPath, Span, shorten, width};
use crate::formats::json_schema::syntax::keyword::Keyword;

impl SubschemaRef<'_> {
    /// The way to it by names, such as `customer.tags[]`, or `Money.amount` inside a definition. Empty for the root.
    pub(crate) fn name(self) -> SchemaPath {
        without_branches(&self.path())
    }

    /// Like [`Self::name`], but it also tells the branches of a union apart.
    pub(crate) fn path(self) -> SchemaPath {
        self.path_from(&[])
    }

    /// [`Self::path`], after the part of `steps` that leads to its definition. `steps` go from the top of a message to
    /// a value that this schema describes.
    pub(crate) fn path_from(self, steps: &[Step]) -> SchemaPath {
        let (mut inner, mut outer, mut sub) = (Vec::new(), steps, self);
        let definition = loop {
            let Some((parent, entry, index)) = sub.parent() else { break sub.top_name() };
            let key = entry.key(index).map_or("", |(key, _)| key);
            inner.push(match entry.keyword {
                Keyword::Defs => break parent.path().then(PathStep::Declaration(key.into())).to_string(),
                Keyword::Properties => PathStep::Field(key.into()),
                Keyword::PatternProperties => PathStep::Pattern(key.into()),
                Keyword::AdditionalProperties | Keyword::UnevaluatedProperties => PathStep::OtherProperties,
                Keyword::Items | Keyword::AdditionalItems | Keyword::UnevaluatedItems => PathStep::Items,
                Keyword::PrefixItems => PathStep::Item(index),
                Keyword::AllOf | Keyword::AnyOf | Keyword::OneOf => PathStep::Branch(index),
                Keyword::DependentSchemas => PathStep::Condition(key.into()),
                other => PathStep::Condition(other.name().into()),
            });
            if entry.keyword.applies_to_members() {
                outer = &outer[..outer.len().saturating_sub(1)];
            }
            sub = parent;
        };
        let mut path: Vec<PathStep> = outer.iter().map(Step::path_step).collect();
        if !path.is_empty() || !definition.is_empty() {
            path.push(PathStep::Named(definition.into()));
        }
        path.into_iter().chain(inner.into_iter().rev()).collect()
    }

    /// A definition goes by its own name, and another file's root by that of the file.
    fn top_name(self) -> String {
        let Position::Top(keys) = &self.position else { return String::new() };
        if self.id == 0 {
            return String::new();
        }
        if keys.is_empty() {
            return self.file().source.path.file_prefix().to_owned();
        }
        let keys = match &keys[..] {
            // Where an AsyncAPI document keeps its definitions.
            [first, second, rest @ ..]
                if self.graph.member.is_some() && first == "components" && second == "schemas" =>
            {
                rest
            }
            all => all,
        };
        let mut names = Vec::new();
        for (index, key) in keys.iter().enumerate() {
            let is_bucket = index + 1 < keys.len() && ["definitions", "$defs", "properties"].contains(&key.as_str());
            if !is_bucket {
                names.push(key.as_str());
            }
        }
        names.join(".")
    }

    /// The key that it stands under, or else its own start.
    pub(crate) fn head(self) -> Location {
        let key = self.parent().and_then(|(_, entry, index)| entry.key(index));
        let telling = [Keyword::Type, Keyword::Ref].into_iter().find(|&keyword| self.has(keyword));
        match (key, telling) {
            (Some((_, span)), _) => self.at(span),
            (None, Some(keyword)) => self.keyword_at(keyword),
            (None, None) => self.first_line(self.span),
        }
    }

    /// A keyword with its value, or only its key if the value is long; the head if it is absent.
    pub(crate) fn keyword_at(self, keyword: Keyword) -> Location {
        const SHORT: usize = 80;
        let Some(entry) = self.entry(keyword) else { return self.head() };
        let whole = entry.key_span.to(entry.value_span);
        let text = self.file().source.text.get(whole.range());
        self.at(if text.is_some_and(|text| text.len() <= SHORT && !text.contains(['\n', '\r'])) {
            whole
        } else {
            entry.key_span
        })
    }

    fn first_line(self, span: Span) -> Location {
        let source = &self.file().source;
        let line = source.line(source.line_of(span.start()));
        self.at(Span::new(span.start(), span.end().min(line.end()).max(span.start())))
    }
}

pub(crate) fn without_branches(path: &SchemaPath) -> SchemaPath {
    let steps = path.steps().into_iter();
    steps
        .filter(|step| !matches!(step, PathStep::Branch(_) | PathStep::Condition(_)))
        .cloned()
        .collect()
}

/// `customer.name` in backticks, cut to fit a message.
pub(crate) fn shown(name: &SchemaPath) -> String {
    format!("`{}`", shorten(name.as_str(), width::PATH))
}

/// "at `customer.name`", or "at the top level".
pub(crate) fn at_place(name: &SchemaPath) -> String {
    if name.is_empty() {
        "at the top level".to_owned()
    } else {
        format!("at {}", shown(name))
    }
}
