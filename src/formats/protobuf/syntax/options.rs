//! Options, whose values are written in Protobuf's text format.

use super::cursor::{Parsed, Parser};
use super::lexer::{Kind, Lexer};
use super::tree::{Construct, Setting};

/// The value of the option `name`, as written.
pub(crate) fn setting<'a>(options: &[Setting], name: &str, file_text: &'a str) -> Option<&'a str> {
    let option = options.iter().find(|option| &file_text[option.name.range()] == name)?;
    Some(&file_text[option.value.range()])
}

/// The value of an edition's feature, written as `features.name = VALUE` or as `features = { name: VALUE }`.
pub(crate) fn feature<'a>(options: &[Setting], name: &str, file_text: &'a str) -> Option<&'a str> {
    for option in options {
        let Some(path) = file_text[option.name.range()].strip_prefix("features") else { continue };
        let value = &file_text[option.value.range()];
        if path.trim_start_matches(|letter: char| letter == '.' || letter.is_whitespace()) == name {
            return Some(value);
        }
        if path.is_empty()
            && let Some(value) = entry_value(value, name)
        {
            return Some(value);
        }
    }
    None
}

/// What follows `name:` at the top level of a value in braces.
fn entry_value<'a>(braces: &'a str, name: &str) -> Option<&'a str> {
    let mut depth = 0;
    let mut tokens = Lexer::new(braces);
    while let Some((kind, token)) = tokens.next() {
        match kind {
            Kind::Sign(b'{' | b'<' | b'[') => depth += 1,
            Kind::Sign(b'}' | b'>' | b']') => depth -= 1,
            Kind::Word if depth == 1 && token == name => return tokens.nth(1).map(|(_, value)| value),
            _ => {}
        }
    }
    None
}

/// Whether the registry's parser takes `text` for one value. It prints the default of any field but a string without
/// its quotes, and then parses that (corpus: `probe-bytes-default-*`).
pub(super) fn is_bare_value(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
    };
    let trimmed = text.trim_matches([' ', '\t', '\r', '\n']);
    if is_word(trimmed) || trimmed.strip_prefix('+').is_some_and(|number| number.parse::<u64>().is_ok()) {
        return true;
    }
    let mut parser = Parser::new(text);
    !text.contains('/')
        && parser.value().is_ok()
        && parser.token.kind == Kind::End
        && parser.file.unsupported.is_empty()
}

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
                let word = self.advance();
                // The registry's parser takes a dot after a plain part for the end of that part.
                if self.slice(word) != "." && self.slice(word).ends_with('.') {
                    let construct = if self.sees(b'(') {
                        Construct::ExtensionInOptionPath
                    } else {
                        Construct::SpacedName
                    };
                    self.unsupported(construct, start.to(self.token.span));
                }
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
                self.eat_minus();
                if !matches!(self.token.kind, Kind::Word | Kind::Number) {
                    return self.expected("a value");
                }
                let word = self.advance();
                if self.slice(word).contains('+') {
                    self.unsupported(Construct::ExponentWithPlus, word);
                }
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
                self.unsupported(Construct::TypeUrlInOption, self.taken);
                self.name("a type's name")?;
            }
            self.require(b']')?;
        } else {
            self.name("a field's name")?;
        }
        if !self.eat(b':') {
            match self.token.kind {
                Kind::Sign(b'{' | b'<') => {}
                Kind::Sign(b'[') => self.unsupported(Construct::ListWithoutColon, self.taken.to(self.token.span)),
                _ => return self.expected("`:`"),
            }
        }
        self.value()
    }
}
