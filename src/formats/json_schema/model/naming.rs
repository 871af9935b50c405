//! How findings name a subschema and point at it.

use super::graph::{Place, SubschemaRef};
use crate::base::{Location, Span, shorten};
use crate::formats::json_schema::syntax::keyword::Keyword;

impl SubschemaRef<'_> {
    /// The way to it by names, such as `customer.tags[]`, or `Money.amount` inside a definition. Empty for the root.
    pub(crate) fn name(self) -> String {
        self.way(false)
    }

    /// Like [`Self::name`], but it also tells the branches of a union apart.
    pub(crate) fn path(self) -> String {
        self.way(true)
    }

    fn way(self, exact: bool) -> String {
        let Some((parent, entry, index)) = self.parent() else { return self.top_name() };
        let key = entry.key(index).map_or("", |(key, _)| key);
        let mut way = parent.way(exact);
        match entry.keyword {
            Keyword::Properties | Keyword::Defs => extend(&mut way, key),
            Keyword::PatternProperties => extend(&mut way, &format!("/{key}/")),
            Keyword::AdditionalProperties | Keyword::UnevaluatedProperties => extend(&mut way, "*"),
            Keyword::Items | Keyword::AdditionalItems | Keyword::UnevaluatedItems => way.push_str("[]"),
            Keyword::PrefixItems => way.push_str(&format!("[{index}]")),
            _ if !exact => {}
            Keyword::AllOf | Keyword::AnyOf | Keyword::OneOf => way.push_str(&format!("({index})")),
            Keyword::DependentSchemas => way.push_str(&format!("({key})")),
            other => way.push_str(&format!("({})", other.name())),
        }
        way
    }

    /// A definition goes by its own name, and another file's root by that of the file.
    fn top_name(self) -> String {
        let Place::Top(keys) = &self.place else { return String::new() };
        if keys.is_empty() && self.file != 0 {
            return self.file().source.path.file_prefix().to_owned();
        }
        let is_bucket =
            |index: usize| index + 1 < keys.len() && ["definitions", "$defs", "properties"].contains(&&*keys[index]);
        let names: Vec<&str> = (0..keys.len())
            .filter(|&index| !is_bucket(index))
            .map(|index| &*keys[index])
            .collect();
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
        self.at(if text.is_some_and(|text| text.len() <= SHORT && !text.contains('\n')) {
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

/// Adds a property's name to a path.
pub(crate) fn extend(path: &mut String, name: &str) {
    if !path.is_empty() {
        path.push('.');
    }
    path.push_str(name);
}

pub(crate) fn joined(mut path: String, name: &str) -> String {
    extend(&mut path, name);
    path
}

/// "at `customer.name`", or "at the top level".
pub(crate) fn at_place(name: &str) -> String {
    if name.is_empty() {
        "at the top level".to_owned()
    } else {
        format!("at `{}`", shorten(name, 120))
    }
}
