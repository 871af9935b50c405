//! The grammar. It accepts what either protoc or the registry accepts, and notes where the registry would not.

use std::sync::Arc;

use super::cursor::{Parsed, Parser, malformed};
use super::lexer::{Kind, Lexer};
use super::literal;
use super::options::setting;
use super::tree::{
    Construct, Enum, EnumValue, File, Form, Import, MAX_NUMBER, Message, Method, Name, Numbers, Oneof, Reserved,
    Service, Syntax, SyntaxError, TypeName,
};
use crate::base::{Source, Span, shorten};

pub(crate) fn parse(text: &str) -> Result<File, SyntaxError> {
    let mut parser = Parser::new(text);
    parser.statements().map_err(|error| *error)?;
    if text.trim().is_empty() {
        parser.unsupported(Construct::EmptyFile, Span::default());
    }
    if let Some(span) = parser.lexer.form_feed {
        parser.unsupported(Construct::FormFeed, span);
    }
    // A lone CR ends a line here. For protoc and the registry it is a blank, so a `//` comment runs on past it.
    if memchr::memchr_iter(b'\r', text.as_bytes()).any(|at| !text[at..].starts_with("\r\n")) {
        let without_cr = text.replace('\r', " ");
        if let Some(span) = first_token_missing_from(&without_cr, text) {
            match Parser::new(&without_cr).statements() {
                Ok(()) => parser.file.code_in_comment = Some(span),
                Err(_) => parser.unsupported(Construct::CommentEndedByCr, span),
            }
        }
    }
    Ok(parser.file)
}

/// Parses a file that many subjects may share, once.
pub(crate) fn parse_shared(source: &Source) -> Result<Arc<File>, SyntaxError> {
    Result::clone(&source.memo(|| parse(&source.text).map(Arc::new)))
}

/// The first token of `text` that `other`, which is as long, does not have in the same place.
fn first_token_missing_from(other: &str, text: &str) -> Option<Span> {
    let (mut tokens, mut others) = (Lexer::new(text), Lexer::new(other));
    loop {
        let token = tokens.token();
        if token.kind == Kind::End {
            return None;
        }
        if token.span != others.token().span {
            return Some(token.span);
        }
    }
}

impl Parser<'_> {
    fn statements(&mut self) -> Parsed<()> {
        while self.token.kind != Kind::End {
            if !self.eat(b';') {
                self.top_level_statement()?;
            }
        }
        Ok(())
    }

    fn top_level_statement(&mut self) -> Parsed<()> {
        let start = self.token.span;
        match self.peek() {
            "syntax" | "edition" => self.syntax()?,
            "package" => self.package()?,
            "import" => self.import()?,
            "option" => self.option_statement().map(|option| self.file.options.push(option))?,
            "service" => return self.service(),
            _ if self.declaration(None)? => return Ok(()),
            _ => return self.expected("a declaration such as `message`"),
        }
        self.file.preamble.push(start.to(self.taken));
        Ok(())
    }

    fn syntax(&mut self) -> Parsed<()> {
        let (keyword, start) = (self.peek(), self.token.span);
        if self.taken != Span::default() {
            return malformed(start, format!("`{keyword}` must be the first statement"), Some("move it to the top"));
        }
        self.advance();
        self.require(b'=')?;
        let span = self.strings("a quoted string")?;
        let value = literal::string(self.slice(span));
        self.file.syntax = match (keyword, value.as_str(), value.parse()) {
            ("syntax", "proto2", _) => Syntax::Proto2,
            ("syntax", "proto3", _) => Syntax::Proto3,
            ("edition", _, Ok(year @ 2023..)) => {
                self.unsupported(Construct::Edition, start.to(span));
                Syntax::Edition(year)
            }
            _ => {
                let message = format!("unknown {keyword} `{}`", shorten(&value, 40));
                return malformed(span, message, Some("write `syntax = \"proto3\";` or `syntax = \"proto2\";`"));
            }
        };
        self.require(b';').map(drop)
    }

    fn package(&mut self) -> Parsed<()> {
        let start = self.advance();
        if self.file.package.is_some() {
            return malformed(start, "the file has a second `package`", Some("keep one of them"));
        }
        if self.peek().starts_with('.') {
            return self.expected("a package name");
        }
        self.file.package = Some(self.name("a package name")?);
        self.require(b';').map(drop)
    }

    fn import(&mut self) -> Parsed<()> {
        let start = self.advance();
        let public = self.peek() == "public";
        if self.peek() == "weak" {
            self.unsupported(Construct::WeakImport, self.token.span);
        }
        if public || self.peek() == "weak" || (self.in_edition() && self.peek() == "option") {
            self.advance();
        }
        let path = self.strings("a quoted path")?;
        let span = start.to(self.require(b';')?);
        self.file
            .imports
            .push(Import { path: literal::string(self.slice(path)), public, span });
        Ok(())
    }

    fn in_edition(&self) -> bool {
        matches!(self.file.syntax, Syntax::Edition(_))
    }

    /// Reads a message, enum or `extend` block, if one comes next.
    fn declaration(&mut self, parent: Option<usize>) -> Parsed<bool> {
        let start = self.token.span;
        if self.in_edition()
            && matches!(self.peek(), "export" | "local")
            && matches!(self.lexer.clone().next(), Some((_, "message" | "enum")))
        {
            self.advance();
        }
        if self.eat_word("message") {
            let name = self.identifier("the message's name")?;
            self.body(Message { name, span: start, parent, ..Message::default() })?;
        } else if self.eat_word("enum") {
            self.enumeration(start, parent)?;
        } else if self.eat_word("extend") {
            let name = self.name("the name of the message to extend")?;
            let (span, form) = (name.span, Form::Extend(self.use_type(name, parent)));
            self.body(Message { form, name: span, span: start, parent, ..Message::default() })?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn add(&mut self, message: Message) -> usize {
        let index = self.file.messages.len();
        match message.parent {
            Some(parent) => self.file.messages[parent].nested.push(index),
            None => self.file.top_level.push(index),
        }
        self.file.messages.push(message);
        index
    }

    pub(super) fn use_type(&mut self, name: Name, scope: Option<usize>) -> usize {
        if name.text(self.text) == "map" {
            self.unsupported(Construct::TypeNamedMap, name.span);
        }
        self.file.type_names.push(TypeName { name, scope, opens_method_type: false });
        self.file.type_names.len() - 1
    }

    pub(super) fn body(&mut self, message: Message) -> Parsed<usize> {
        let form = message.form;
        let index = self.add(message);
        let member = |parser: &mut Self| {
            let start = parser.token.span;
            if matches!(form, Form::Extend(_)) || !parser.other_member(index)? {
                return parser.field(index, None);
            }
            if form == Form::Group {
                parser.unsupported(Construct::DeclarationInGroup, start);
            }
            Ok(())
        };
        if form == Form::Group {
            self.block_of_fields(member)?;
        } else {
            self.block(member)?;
        }
        let message = &mut self.file.messages[index];
        message.span = message.span.to(self.taken);
        message.reserved.numbers.sort_and_merge();
        message.extension_ranges.sort_and_merge();
        if form == Form::Message && setting(&message.options, "map_entry", self.text) == Some("true") {
            message.form = Form::WrittenEntry;
        }
        Ok(index)
    }

    /// Reads the next member of a message, unless it is a field.
    fn other_member(&mut self, message: usize) -> Parsed<bool> {
        match self.peek() {
            "option" => self
                .option_statement()
                .map(|option| self.file.messages[message].options.push(option))?,
            "oneof" => self.oneof(message)?,
            "reserved" => {
                let mut reserved = std::mem::take(&mut self.file.messages[message].reserved);
                self.reserved(&mut reserved, MAX_NUMBER)?;
                self.file.messages[message].reserved = reserved;
            }
            "extensions" => {
                self.advance();
                let mut ranges = std::mem::take(&mut self.file.messages[message].extension_ranges);
                self.range(&mut ranges, MAX_NUMBER)?;
                while self.eat(b',') {
                    self.range(&mut ranges, MAX_NUMBER)?;
                }
                self.file.messages[message].extension_ranges = ranges;
                self.option_list()?;
                self.require(b';')?;
            }
            _ => return self.declaration(Some(message)),
        }
        Ok(true)
    }

    fn oneof(&mut self, message: usize) -> Parsed<()> {
        let start = self.advance();
        let name = self.identifier("the oneof's name")?;
        let index = self.file.messages[message].oneofs.len();
        let mut options = Vec::new();
        self.block_of_fields(|parser| match parser.peek() {
            "option" => parser.option_statement().map(|option| options.push(option)),
            _ => parser.field(message, Some(index)),
        })?;
        self.file.messages[message]
            .oneofs
            .push(Oneof { name, span: start.to(self.taken), options });
        Ok(())
    }

    fn reserved(&mut self, reserved: &mut Reserved, max: i32) -> Parsed<()> {
        self.advance();
        loop {
            if self.token.kind == Kind::Text {
                let name = self.strings("a name")?;
                reserved.names.push(literal::string(self.slice(name)));
            } else if self.token.kind == Kind::Word && self.in_edition() {
                let name = self.identifier("a name")?;
                reserved.names.push(self.slice(name).to_owned());
            } else {
                self.range(&mut reserved.numbers, max)?;
            }
            if !self.eat(b',') {
                return self.end_of_member().map(drop);
            }
        }
    }

    fn range(&mut self, numbers: &mut Numbers, max: i32) -> Parsed<()> {
        let (first, _) = self.integer("a number")?;
        let last = if !self.eat_word("to") {
            first
        } else if self.eat_word("max") {
            max
        } else {
            self.integer("a number or `max`")?.0
        };
        numbers.push(first..=last);
        Ok(())
    }

    fn enumeration(&mut self, start: Span, parent: Option<usize>) -> Parsed<()> {
        let mut declared = Enum { name: self.identifier("the enum's name")?, parent, ..Enum::default() };
        self.block(|parser| match parser.peek() {
            "option" => parser.option_statement().map(|option| declared.options.push(option)),
            "reserved" => parser.reserved(&mut declared.reserved, i32::MAX),
            _ => parser.enum_value().map(|value| declared.values.push(value)),
        })?;
        declared.span = start.to(self.taken);
        declared.reserved.numbers.sort_and_merge();
        self.file.enums.push(declared);
        Ok(())
    }

    fn enum_value(&mut self) -> Parsed<EnumValue> {
        let name = self.identifier("an enum value's name")?;
        self.require(b'=')?;
        let (number, number_span) = self.integer("the value's number")?;
        let options = self.option_list()?;
        Ok(EnumValue { name, span: name.to(self.end_of_member()?), number, number_span, options })
    }

    fn service(&mut self) -> Parsed<()> {
        self.advance();
        let name = self.identifier("the service's name")?;
        let (mut methods, mut options) = (Vec::new(), Vec::new());
        self.block(|parser| match parser.peek() {
            "option" => parser.option_statement().map(|option| options.push(option)),
            "rpc" => parser.method().map(|method| methods.push(method)),
            _ => parser.expected("`rpc` or `option`"),
        })?;
        self.file.services.push(Service { name, methods, options });
        Ok(())
    }

    fn method(&mut self) -> Parsed<Method> {
        self.advance();
        let name = self.identifier("the method's name")?;
        let start = self.token.span;
        self.method_type()?;
        if !self.eat_word("returns") {
            return self.expected("`returns`");
        }
        let signature = start.to(self.method_type()?);
        let mut options = Vec::new();
        if self.sees(b'{') {
            self.block(|parser| match parser.peek() {
                "option" => parser.option_statement().map(|option| options.push(option)),
                _ => parser.expected("`option`"),
            })?;
        } else {
            self.require(b';')?;
        }
        Ok(Method { name, signature, options })
    }

    fn method_type(&mut self) -> Parsed<Span> {
        self.require(b'(')?;
        let is_stream = self.eat_word("stream");
        let name = self.name("a message's name")?;
        let position = self.use_type(name, None);
        self.file.type_names[position].opens_method_type = !is_stream;
        self.require(b')')
    }
}
