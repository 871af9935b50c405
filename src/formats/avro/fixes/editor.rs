//! Small edits of a schema's text, in the syntax and layout of the file that they touch.

use crate::base::Span;
use crate::base::finding::Edit;
use crate::formats::avro::model::{Field, Kind, Place, Schema, Slot, Type, Word};
use crate::formats::avro::syntax::unit::Syntax;
use crate::formats::document::json::{self, Dialect};
use crate::formats::document::{Member, Node, quoted};

/// The keys that make up a logical type.
const LOGICAL_KEYS: [&str; 3] = ["logicalType", "precision", "scale"];

#[derive(Clone, Copy)]
pub(super) struct Editor<'a>(pub(super) &'a Schema);

/// A JSON object read again, whose spans count from its own start.
struct Object<'a> {
    place: Place,
    text: &'a str,
    members: Vec<Member>,
}

impl<'a> Editor<'a> {
    /// `value` is JSON text, which IDL uses for defaults too.
    pub(super) fn set_default(self, field: &Field, value: &str) -> Option<Edit> {
        if self.is_idl(field.place) {
            return Some(self.insert(field.place, field.name.span.end(), format!(" = {value}")));
        }
        self.set_member(field.place, "default", value, None)
    }

    pub(super) fn set_enum_default(self, own: &Type, symbol: &str) -> Option<Edit> {
        if self.is_idl(own.place) {
            return Some(self.insert(own.place, own.place.span.end(), format!(" = {symbol};")));
        }
        self.set_member(own.place, "default", &quoted(symbol), Some("symbols"))
    }

    pub(super) fn add_symbol(self, own: &Type, symbol: &str) -> Option<Edit> {
        let written = if self.is_idl(own.place) { symbol.to_owned() } else { quoted(symbol) };
        self.append(own.place, own.symbols().iter().map(|word| word.span), &written)
    }

    pub(super) fn add_field_alias(self, field: &Field, alias: &str) -> Option<Edit> {
        self.add_alias(field.place, &field.aliases, field.name.span.start(), alias)
    }

    pub(super) fn add_type_alias(self, own: &Type, alias: &str) -> Option<Edit> {
        self.add_alias(own.place, own.aliases(), own.place.span.start(), alias)
    }

    /// In IDL a new annotation goes at the offset `annotate_at`.
    fn add_alias(self, owner: Place, aliases: &[Word], annotate_at: usize, alias: &str) -> Option<Edit> {
        let alias = quoted(alias);
        if !aliases.is_empty() {
            self.append(owner, aliases.iter().map(|word| word.span), &alias)
        } else if self.is_idl(owner) {
            Some(self.insert(owner, annotate_at, format!("@aliases([{alias}]) ")))
        } else {
            self.set_member(owner, "aliases", &format!("[{alias}]"), Some("name"))
        }
    }

    pub(super) fn remove_field_alias(self, field: &Field, position: usize) -> Option<Edit> {
        let spans: Vec<Span> = field.aliases.iter().map(|word| word.span).collect();
        Some(self.replace(field.place.with(with_separator(&spans, position)?), String::new()))
    }

    /// Adds the primitive `name` to the type in `slot`, as its first or last branch.
    pub(super) fn add_branch(self, slot: Slot, name: &str, first: bool) -> Option<Vec<Edit>> {
        let place = slot.place;
        let (written, opening, closing) = if self.is_idl(place) {
            (name.to_owned(), "union { ", " }")
        } else {
            (quoted(name), "[", "]")
        };
        let Kind::Union(union) = &self.0[slot].kind else {
            let (before, after) = if first {
                (format!("{written}, "), String::new())
            } else {
                (String::new(), format!(", {written}"))
            };
            return Some(vec![
                self.insert(place, place.span.start(), format!("{opening}{before}")),
                self.insert(place, place.span.end(), format!("{after}{closing}")),
            ]);
        };
        let spans = self.branch_spans(slot)?;
        Some(vec![match first {
            true => self.insert(place, union.branches.first()?.place.span.start(), written + &self.gap(place, &spans)),
            false => self.append(place, spans.into_iter(), &written)?,
        }])
    }

    /// Only a primitive moves, since a definition must stay above its uses.
    pub(super) fn move_branch_first(self, union: Slot, position: usize) -> Option<Vec<Edit>> {
        let (spans, branch) = (self.branch_spans(union)?, *self.0[union].branches().get(position)?);
        let moved = self
            .text(branch.place)
            .filter(|_| matches!(self.0[branch].kind, Kind::Primitive(_)))?;
        Some(vec![
            self.insert(union.place, spans.first()?.start(), format!("{moved}{}", self.gap(union.place, &spans))),
            self.replace(
                union
                    .place
                    .with(Span::new(spans.get(position.checked_sub(1)?)?.end(), spans[position].end())),
                String::new(),
            ),
        ])
    }

    /// Moves the keys of a logical type from `field` into the primitive `target`.
    pub(super) fn move_logical_type(self, field: &Field, target: Slot) -> Option<Vec<Edit>> {
        let object = self.object(field.place)?;
        let spans: Vec<Span> = object
            .members
            .iter()
            .map(|member| member.key_span.to(member.node.span))
            .collect();
        let is_logical = |member: &Member| LOGICAL_KEYS.contains(&&*member.key);
        let first_kept = object.members.iter().position(|member| !is_logical(member))?;
        let (mut edits, mut moved) = (Vec::new(), String::new());
        for (position, _) in object.members.iter().enumerate().filter(|(_, member)| is_logical(member)) {
            let span = spans[position];
            let removed = match position < first_kept {
                true => Span::new(span.start(), spans[position + 1].start()),
                false => Span::new(spans[position - 1].end(), span.end()),
            };
            edits.push(self.replace(object.locate(removed), String::new()));
            moved = format!("{moved}, {}", &object.text[span.range()]);
        }
        let written = self.text(target.place)?;
        let base = written
            .strip_suffix('}')
            .map_or_else(|| format!("{{\"type\": {written}"), |open| open.trim_end().into());
        edits.push(self.replace(target.place, format!("{base}{moved}}}")));
        Some(edits)
    }

    pub(super) fn replace(self, place: Place, text: String) -> Edit {
        Edit { at: self.0.locate(place), text }
    }

    /// `None` for IDL's `T?`, which has no list to edit.
    fn branch_spans(self, union: Slot) -> Option<Vec<Span>> {
        let spans = self.0[union].branches().iter().map(|branch| branch.place.span);
        (!self.text(union.place)?.ends_with('?')).then(|| spans.collect())
    }

    /// Replaces the member's value, or else adds it behind the member `after` or the last one.
    fn set_member(self, place: Place, key: &str, value: &str, after: Option<&str>) -> Option<Edit> {
        let object = self.object(place)?;
        let position_of = |key: &str| object.members.iter().position(|member| &*member.key == key);
        if let Some(position) = position_of(key) {
            return Some(self.replace(object.locate(object.members[position].node.span), value.to_owned()));
        }
        let position = after.and_then(position_of).unwrap_or(object.members.len().checked_sub(1)?);
        let anchor = &object.members[position];
        let neighbours = object.members.iter().skip(position.saturating_sub(1)).take(2);
        let spans: Vec<Span> = neighbours.map(|it| object.locate(it.key_span.to(it.node.span)).span).collect();
        let colon = object.text.get(anchor.key_span.end()..anchor.node.span.start());
        let colon = colon.filter(|colon| colon.trim_matches(' ') == ":").unwrap_or(": ");
        let text = format!("{}\"{key}\"{colon}{value}", self.gap(place, &spans));
        Some(self.insert(place, object.locate(anchor.node.span).span.end(), text))
    }

    fn append(self, place: Place, items: impl Iterator<Item = Span>, item: &str) -> Option<Edit> {
        let spans: Vec<Span> = items.collect();
        Some(self.insert(place, spans.last()?.end(), self.gap(place, &spans) + item))
    }

    /// The comma and white space that the author puts between the last two of `items`.
    fn gap(self, place: Place, items: &[Span]) -> String {
        let between = items.last_chunk().and_then(|[one, other]| {
            self.0.sources[place.file]
                .text
                .get(one.end()..other.start())
                .filter(|text| text.trim() == ",")
        });
        between.unwrap_or(", ").to_owned()
    }

    fn object(self, place: Place) -> Option<Object<'a>> {
        let text = self.text(place).filter(|_| !self.is_idl(place))?;
        let members = json::parse(text, Dialect::Avro)
            .ok()
            .as_ref()
            .and_then(Node::as_object)?
            .to_vec();
        Some(Object { place, text, members })
    }

    fn insert(self, place: Place, offset: usize, text: String) -> Edit {
        self.replace(place.with(Span::at(offset)), text)
    }

    fn text(self, place: Place) -> Option<&'a str> {
        self.0.sources[place.file].text.get(place.span.range())
    }

    fn is_idl(self, place: Place) -> bool {
        Syntax::of(&self.0.sources[place.file]) == Syntax::Idl
    }
}

impl Object<'_> {
    fn locate(&self, span: Span) -> Place {
        let start = self.place.span.start();
        self.place.with(Span::new(start + span.start(), start + span.end()))
    }
}

/// The item at `position` with the comma on one side of it.
fn with_separator(items: &[Span], position: usize) -> Option<Span> {
    let own = *items.get(position)?;
    Some(match (position.checked_sub(1), items.get(position + 1)) {
        (Some(before), _) => Span::new(items[before].end(), own.end()),
        (None, Some(next)) => Span::new(own.start(), next.start()),
        (None, None) => own,
    })
}
