//! The grammar of a field, with groups and maps.

use super::cursor::{Parsed, Parser, malformed};
use super::literal;
use super::options::is_bare_value;
use super::scalar::Scalar;
use super::tree::{Construct, Field, Form, Label, Message, Setting, Syntax, Type};
use crate::base::Span;

impl Parser<'_> {
    pub(super) fn field(&mut self, message: usize, oneof: Option<usize>) -> Parsed<()> {
        let start = self.token.span;
        let gap = Span::new(self.taken.end(), start.start());
        let label = self.label(oneof.is_some())?;
        let type_start = self.token.span;
        let is_group = self.eat_word("group");
        if is_group && self.file.syntax != Syntax::Proto2 {
            let help = "declare a message under another name, and use that";
            return malformed(type_start, "`group` starts a group, which only proto2 has", Some(help));
        }
        let plain_type = if is_group { None } else { Some(self.field_type(message)?) };
        let type_span = type_start.to(self.taken);
        let name = self.identifier("the field's name")?;
        self.require(b'=')?;
        let (tag, number_span) = self.integer("the field's number")?;
        // The registry takes no leading zero for octal.
        let number = self.slice(number_span).parse().unwrap_or(tag);
        let options = self.option_list()?;

        let is_map = matches!(plain_type, Some(Type::Inline(_)));
        if is_map && label.is_some() {
            return malformed(start, "a map cannot have a label", Some("remove the label"));
        }
        if label.is_none() && !is_map && oneof.is_none() && self.file.syntax == Syntax::Proto2 {
            let help = "start it with `optional` or `repeated`, or start the file with `syntax = \"proto3\";`";
            return malformed(start.to(name), "a proto2 field needs a label", Some(help));
        }
        let written_type = match plain_type {
            Some(written_type) => self.end_of_field(written_type, &options).map(|()| written_type)?,
            None => Type::Inline(self.group(message, name, start, &options)?),
        };
        let span = start.to(self.taken);
        let field = Field { name, span, gap, label, written_type, type_span, number, tag, number_span, oneof, options };
        self.file.messages[message].fields.push(field);
        Ok(())
    }

    fn label(&mut self, in_oneof: bool) -> Parsed<Option<Label>> {
        let label = match self.peek() {
            "optional" => Label::Optional,
            "required" => Label::Required,
            "repeated" => Label::Repeated,
            _ => return Ok(None),
        };
        let span = self.advance();
        let place = match (label, self.file.syntax) {
            _ if in_oneof => "a oneof",
            (Label::Required, Syntax::Proto3) => "proto3",
            (Label::Required | Label::Optional, Syntax::Edition(_)) => "an edition",
            _ => return Ok(Some(label)),
        };
        malformed(span, format!("a field cannot be `{}` in {place}", label.name()), Some("remove the label"))
    }

    fn end_of_field(&mut self, written_type: Type, options: &[Setting]) -> Parsed<()> {
        if !matches!(written_type, Type::Scalar(Scalar::String))
            && let Some(default) = options.iter().find(|option| self.slice(option.name) == "default")
            && self.slice(default.value).starts_with(['"', '\''])
            && !is_bare_value(&literal::string(self.slice(default.value)))
        {
            self.unsupported(Construct::QuotedDefault, default.value);
        }
        self.end_of_member().map(drop)
    }

    fn group(&mut self, parent: usize, name: Span, start: Span, options: &[Setting]) -> Parsed<usize> {
        if let Some(option) = options.first() {
            self.unsupported(Construct::GroupOptions, option.name);
        }
        if self.file.messages[parent].form == Form::Group {
            self.unsupported(Construct::DeclarationInGroup, start.to(name));
        }
        self.body(Message { form: Form::Group, name, span: start, parent: Some(parent), ..Message::default() })
    }

    fn field_type(&mut self, message: usize) -> Parsed<Type> {
        if let Some(scalar) = Scalar::named(self.peek()) {
            self.advance();
            return Ok(Type::Scalar(scalar));
        }
        let name = self.name("a field's type")?;
        if self.sees(b'<') && name.text(self.text) == "map" {
            return self.nested(|parser| parser.map_entry(name.span, message)).map(Type::Inline);
        }
        Ok(Type::Named(self.use_type(name, Some(message))))
    }

    fn map_entry(&mut self, start: Span, parent: usize) -> Parsed<usize> {
        let entry = self.add(Message { form: Form::Map, name: start, parent: Some(parent), ..Message::default() });
        self.advance();
        if !Scalar::named(self.peek()).is_some_and(Scalar::can_be_map_key) {
            return self.expected("an integer type, `bool` or `string` as the map's key");
        }
        for (number, after) in [(1, b','), (2, b'>')] {
            let first = self.token.span;
            let written_type = self.field_type(entry)?;
            let span = first.to(self.taken);
            self.require(after)?;
            self.file.messages[entry].fields.push(Field {
                name: span,
                span,
                gap: Span::at(span.start()),
                label: None,
                written_type,
                type_span: span,
                number,
                tag: number,
                number_span: span,
                oneof: None,
                options: Vec::new(),
            });
        }
        self.file.messages[entry].span = start.to(self.taken);
        Ok(entry)
    }
}
