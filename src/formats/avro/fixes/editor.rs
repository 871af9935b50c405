//! Small edits of a schema's text, in the syntax and layout of the file that they touch.

use crate::base::Span;
use crate::base::finding::Edit;
use crate::formats::avro::model::{Field, Place, Schema, Slot, Type, Word};
use crate::formats::avro::syntax::unit::Syntax;
use crate::formats::document::json::Dialect;
use crate::formats::document::{Member, Node, editor, quoted};

/// The keys that make up a logical type.
const LOGICAL_KEYS: [&str; 3] = ["logicalType", "precision", "scale"];

#[derive(Clone, Copy)]
pub(super) struct Editor<'a>(pub(super) &'a Schema);

impl<'a> Editor<'a> {
    /// `value` is JSON text, which IDL uses for defaults too.
    pub(super) fn set_default(self, field: &Field, value: &str) -> Option<Edit> {
        if self.is_idl(field.place) {
            return Some(self.insert(field.place, field.name.span.end(), format!(" = {value}")));
        }
        self.set_member(field.place, "default", value, None)
    }

    pub(super) fn set_enum_default(self, enumeration: &Type, symbol: &str) -> Option<Edit> {
        if self.is_idl(enumeration.place) {
            return Some(self.insert(enumeration.place, enumeration.place.span.end(), format!(" = {symbol};")));
        }
        self.set_member(enumeration.place, "default", &quoted(symbol), Some("symbols"))
    }

    pub(super) fn add_symbol(self, enumeration: &Type, symbol: &str) -> Option<Edit> {
        let written = self.word(enumeration.place, symbol);
        self.append(enumeration.place, enumeration.symbols().iter().map(|word| word.span), &written)
    }

    pub(super) fn add_field_alias(self, field: &Field, alias: &str) -> Option<Edit> {
        self.add_alias(field.place, &field.aliases, field.name.span.start(), alias)
    }

    pub(super) fn add_type_alias(self, named: &Type, alias: &str) -> Option<Edit> {
        self.add_alias(named.place, named.aliases(), named.place.span.start(), alias)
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
        self.file(field.place).remove_text(&spans, position)
    }

    /// Adds the primitive `name` to the type in `slot`, which becomes a union if it is none.
    pub(super) fn add_first_branch(self, slot: Slot, name: &str) -> Option<Vec<Edit>> {
        let (place, written) = (slot.place, self.word(slot.place, name));
        if !self.0[slot].is_union() {
            return Some(self.wrap_in_union(place, &format!("{written}, "), ""));
        }
        let spans = self.branch_spans(slot)?;
        Some(vec![self.insert(place, spans.first()?.start(), written + self.separator(place, &spans))])
    }

    pub(super) fn add_last_branch(self, slot: Slot, name: &str) -> Option<Vec<Edit>> {
        let (place, written) = (slot.place, self.word(slot.place, name));
        if !self.0[slot].is_union() {
            return Some(self.wrap_in_union(place, "", &format!(", {written}")));
        }
        Some(vec![self.append(place, self.branch_spans(slot)?.into_iter(), &written)?])
    }

    fn wrap_in_union(self, place: Place, before: &str, after: &str) -> Vec<Edit> {
        let (opening, closing) = if self.is_idl(place) { ("union { ", " }") } else { ("[", "]") };
        vec![
            self.insert(place, place.span.start(), format!("{opening}{before}")),
            self.insert(place, place.span.end(), format!("{after}{closing}")),
        ]
    }

    /// Only a primitive moves, since a definition must stay above its uses.
    pub(super) fn move_branch_first(self, union: Slot, position: usize) -> Option<Vec<Edit>> {
        let branch = *self.0[union].branches().get(position)?;
        self.0[branch].primitive()?;
        let spans = self.branch_spans(union)?;
        let with_separator = Span::new(spans[position.checked_sub(1)?].end(), spans[position].end());
        let moved = format!("{}{}", self.text(branch.place)?, self.separator(union.place, &spans));
        Some(vec![
            self.insert(union.place, spans[0].start(), moved),
            self.replace(union.place.with(with_separator), String::new()),
        ])
    }

    /// Moves the keys of a logical type from `field` into the primitive `target`.
    pub(super) fn move_logical_type(self, field: &Field, target: Slot) -> Option<Vec<Edit>> {
        let object = self.object(field.place)?;
        let members = object.as_object()?;
        let spans: Vec<Span> = members.iter().map(Member::span).collect();
        let is_logical = |member: &Member| LOGICAL_KEYS.contains(&&*member.key);
        let first_kept = members.iter().position(|member| !is_logical(member))?;
        let (mut edits, mut moved) = (Vec::new(), String::new());
        for (position, _) in members.iter().enumerate().filter(|(_, member)| is_logical(member)) {
            let span = spans[position];
            let removed = if position < first_kept {
                Span::new(span.start(), spans[position + 1].start())
            } else {
                Span::new(spans[position - 1].end(), span.end())
            };
            edits.push(self.replace(field.place.with(removed), String::new()));
            moved = format!("{moved}, {}", self.text(field.place.with(span))?);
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

    /// A name or symbol as the file at `place` writes one.
    fn word(self, place: Place, word: &str) -> String {
        if self.is_idl(place) { word.to_owned() } else { quoted(word) }
    }

    /// `None` for IDL's `T?`, which has no list to edit.
    fn branch_spans(self, union: Slot) -> Option<Vec<Span>> {
        if self.text(union.place)?.ends_with('?') {
            return None;
        }
        Some(self.0[union].branches().iter().map(|branch| branch.place.span).collect())
    }

    fn set_member(self, place: Place, key: &str, value: &str, after: Option<&str>) -> Option<Edit> {
        self.file(place).set_member(&self.object(place)?, key, value, after)
    }

    fn append(self, place: Place, items: impl Iterator<Item = Span>, item: &str) -> Option<Edit> {
        self.file(place).append_text(&items.collect::<Vec<_>>(), item)
    }

    fn separator(self, place: Place, items: &[Span]) -> &'a str {
        self.file(place).separator(items)
    }

    fn object(self, place: Place) -> Option<Node> {
        if self.is_idl(place) {
            return None;
        }
        self.file(place).node_at(place.span, Dialect::Avro)
    }

    fn file(self, place: Place) -> editor::Editor<'a> {
        editor::Editor::json(&self.0.sources[place.file])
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
