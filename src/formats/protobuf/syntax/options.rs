//! Options, whose values are written in Protobuf's text format.

use super::cursor::{Parsed, Parser};
use super::lexer::Kind;
use super::{Construct, Setting};

impl Parser<'_> {
    /// `option name = value;`
    pub(super) fn option_statement(&mut self) -> Parsed<Setting> {
        self.advance();
        let setting = self.setting()?;
        self.require(b';')?;
        Ok(setting)
    }

    /// `[name = value, ...]`, if it is there.
    pub(super) fn option_list(&mut self) -> Parsed<Vec<Setting>> {
        let mut settings = Vec::new();
        if self.eat(b'[') {
            settings.push(self.setting()?);
            while self.eat(b',') {
                settings.push(self.setting()?);
            }
            self.require(b']')?;
        }
        Ok(settings)
    }

    fn setting(&mut self) -> Parsed<Setting> {
        let start = self.token.span;
        loop {
            if self.eat(b'(') {
                self.name("an option's name")?;
                self.require(b')')?;
            } else if self.token.kind == Kind::Word {
                self.advance();
            } else {
                return self.expected("an option's name");
            }
            if !self.slice(self.taken).ends_with('.') && !self.peek().starts_with('.') {
                break;
            }
        }
        let name = start.to(self.taken);
        self.require(b'=')?;
        let start = self.token.span;
        self.value()?;
        Ok(Setting { name, value: start.to(self.taken) })
    }

    fn value(&mut self) -> Parsed<()> {
        match self.token.kind {
            Kind::Text => self.strings("a value").map(drop),
            Kind::Sign(b'{') => self.sequence(b'}', Self::entry),
            Kind::Sign(b'[') => self.sequence(b']', Self::value),
            Kind::Sign(b'<') => {
                self.unsupported(Construct::AngleBrackets, self.token.span);
                self.sequence(b'>', Self::entry)
            }
            _ => {
                self.eat(b'-');
                if !matches!(self.token.kind, Kind::Word | Kind::Number) {
                    return self.expected("a value");
                }
                self.advance();
                Ok(())
            }
        }
    }

    fn sequence(&mut self, close: u8, item: fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.advance();
        self.nested(|parser| {
            while !parser.eat(close) {
                item(parser)?;
                if !parser.eat(b',') {
                    parser.eat(b';');
                }
            }
            Ok(())
        })
    }

    /// `name: value`, where the name may be an extension's or a type's URL, in square brackets.
    fn entry(&mut self) -> Parsed<()> {
        if self.eat(b'[') {
            self.name("an extension's name")?;
            while self.eat(b'/') {
                self.name("a type's name")?;
            }
            self.require(b']')?;
        } else {
            self.name("a field's name")?;
        }
        if !self.eat(b':') && !matches!(self.token.kind, Kind::Sign(b'{' | b'<' | b'[')) {
            return self.expected("`:`");
        }
        self.value()
    }
}
