//! The parser's place in the file, and the steps that every statement is made of.

use super::lexer::{Kind, Lexer, Token};
use super::literal;
use super::tree::{Construct, File, Name, SyntaxError, Unsupported};
use crate::base::{Span, limits, shorten};

pub(super) type Parsed<T> = Result<T, Box<SyntaxError>>;

pub(super) struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) file: File,
    /// The next token.
    pub(super) token: Token,
    /// The last token that was taken.
    pub(super) taken: Span,
    pub(super) lexer: Lexer<'a>,
    depth: usize,
}

pub(super) fn malformed<T>(span: Span, message: impl Into<String>, help: Option<&'static str>) -> Parsed<T> {
    Err(Box::new(SyntaxError::Malformed { span, message: message.into(), help }))
}

/// Such as a no-break or zero-width space, which come with text that is copied from a web page.
fn is_invisible(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200B}'..='\u{200D}' | '\u{FEFF}')
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text);
        Self { text, file: File::default(), token: lexer.token(), taken: Span::default(), lexer, depth: 0 }
    }

    pub(super) fn advance(&mut self) -> Span {
        self.taken = self.token.span;
        self.token = self.lexer.token();
        self.taken
    }

    /// The next token's text.
    pub(super) fn peek(&self) -> &'a str {
        self.slice(self.token.span)
    }

    pub(super) fn slice(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    pub(super) fn sees(&self, sign: u8) -> bool {
        self.token.kind == Kind::Sign(sign)
    }

    pub(super) fn eat(&mut self, sign: u8) -> bool {
        let seen = self.sees(sign);
        if seen {
            self.advance();
        }
        seen
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let seen = self.peek() == word;
        if seen {
            self.advance();
        }
        seen
    }

    pub(super) fn require(&mut self, sign: u8) -> Parsed<Span> {
        if self.eat(sign) {
            Ok(self.taken)
        } else if sign == b';' && matches!(self.token.kind, Kind::Word | Kind::Sign(b'}') | Kind::End) {
            // The next token is usually on a later line, which is not where the fault lies.
            malformed(self.taken, format!("expected `;` after `{}`", shorten(self.slice(self.taken), 40)), None)
        } else {
            self.expected(&format!("`{}`", char::from(sign)))
        }
    }

    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        let span = self.token.span;
        let is_marker = |marker: &&str| self.text[span.start()..].starts_with(marker);
        match self.token.kind {
            Kind::UnclosedComment => malformed(span, "the comment is never closed", Some("end it with `*/`")),
            Kind::UnclosedText => malformed(span, "the string is not closed on its line", None),
            Kind::End => malformed(self.taken, format!("expected {what}, but the file ends"), None),
            _ if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(is_marker) => {
                malformed(span, "the file holds a merge conflict marker", Some("resolve the conflict"))
            }
            _ if let Some(blank) = self.peek().chars().next().filter(|&character| is_invisible(character)) => {
                let message = format!("the file holds the invisible character U+{:04X}", u32::from(blank));
                malformed(span, message, Some("write a plain space instead"))
            }
            _ => malformed(span, format!("expected {what}, found `{}`", shorten(self.peek(), 40)), None),
        }
    }

    /// Notes the first use of each construct that the registry's parser refuses.
    pub(super) fn unsupported(&mut self, construct: Construct, span: Span) {
        if self.file.unsupported.iter().all(|earlier| earlier.construct != construct) {
            self.file.unsupported.push(Unsupported { construct, span });
        }
    }

    /// Runs `inside` one level deeper.
    pub(super) fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(Box::new(SyntaxError::TooDeep(self.token.span)));
        }
        let result = inside(self);
        self.depth -= 1;
        result
    }

    /// Reads `{ ... }`, calling `statement` for each statement in it that is not empty.
    pub(super) fn block(&mut self, mut statement: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.braces(|parser| if parser.eat(b';') { Ok(()) } else { statement(parser) })
    }

    /// Reads the block of a oneof or a group, in which the registry's parser takes no empty statement.
    pub(super) fn block_of_fields(&mut self, mut statement: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.braces(|parser| {
            if parser.eat(b';') {
                parser.unsupported(Construct::EmptyStatement, parser.taken);
                return Ok(());
            }
            statement(parser)
        })
    }

    fn braces(&mut self, mut statement: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let open = self.require(b'{')?;
        self.nested(|parser| {
            while !parser.eat(b'}') {
                if parser.token.kind == Kind::End {
                    return malformed(open, "the `{` is never closed", Some("add the missing `}`"));
                }
                statement(parser)?;
            }
            Ok(())
        })
    }

    /// A name without dots.
    pub(super) fn identifier(&mut self, what: &str) -> Parsed<Span> {
        if self.token.kind != Kind::Word || self.peek().bytes().any(|byte| byte == b'.') {
            return self.expected(what);
        }
        Ok(self.advance())
    }

    pub(super) fn name(&mut self, what: &str) -> Parsed<Name> {
        if self.token.kind != Kind::Word {
            return self.expected(what);
        }
        let first = self.advance();
        while self.token.kind == Kind::Word && (self.slice(self.taken).ends_with('.') || self.peek().starts_with('.')) {
            self.advance();
        }
        let span = first.to(self.taken);
        let mut name = Name { span, joined: None };
        if span != first {
            name.joined = Some(Lexer::new(self.slice(span)).map(|(_, part)| part).collect());
            self.unsupported(Construct::SpacedName, span);
        }
        let text = name.text(self.text);
        let is_part = |part: &str| part.bytes().next().is_some_and(|first| !first.is_ascii_digit());
        if !text.strip_prefix('.').unwrap_or(text).split('.').all(is_part) {
            return malformed(span, format!("`{}` is not a valid name", shorten(text, 40)), None);
        }
        Ok(name)
    }

    /// The registry's parser takes a minus sign only as part of the word after it.
    pub(super) fn eat_minus(&mut self) -> bool {
        let seen = self.eat(b'-');
        if seen && self.taken.end() != self.token.span.start() {
            self.unsupported(Construct::SpacedMinus, self.taken.to(self.token.span));
        }
        seen
    }

    pub(super) fn integer(&mut self, what: &str) -> Parsed<(i32, Span)> {
        let start = self.token.span;
        let sign = if self.eat_minus() { -1 } else { 1 };
        if self.token.kind != Kind::Number {
            return self.expected(what);
        }
        // `09` is no octal number, but the registry reads it.
        let Some(value) = literal::integer(self.peek()).or_else(|| self.peek().parse().ok()) else {
            return self.expected(what);
        };
        let span = start.to(self.advance());
        if sign < 0 && self.slice(self.taken).contains(['x', 'X']) {
            self.unsupported(Construct::NegativeHex, span);
        }
        match i32::try_from(sign * value) {
            Ok(value) => Ok((value, span)),
            Err(_) => malformed(span, "the number does not fit in 32 bits", None),
        }
    }

    /// One quoted string, or several side by side.
    pub(super) fn strings(&mut self, what: &str) -> Parsed<Span> {
        if self.token.kind != Kind::Text {
            return self.expected(what);
        }
        let first = self.advance();
        while self.token.kind == Kind::Text {
            self.advance();
        }
        Ok(first.to(self.taken))
    }

    /// Takes the `;` of a field, an enum value or `reserved`. For the registry, only spaces and tabs may stand
    /// between a `/* */` after it and the next line feed.
    pub(super) fn end_of_member(&mut self) -> Parsed<Span> {
        const BLANKS: [char; 2] = [' ', '\t'];
        let end = self.require(b';')?;
        if let Some(comment) = self.text[end.end()..].trim_start_matches(BLANKS).strip_prefix("/*")
            && let Some((_, after)) = comment.split_once("*/")
        {
            let rest = after.trim_start_matches(BLANKS);
            let span = Span::new(self.text.len() - comment.len() - "/*".len(), self.text.len() - after.len());
            if rest.starts_with('\r') {
                self.unsupported(Construct::CrAfterComment, span);
            } else if !rest.is_empty() && !rest.starts_with('\n') {
                self.unsupported(Construct::CodeAfterComment, span);
            }
        }
        Ok(end)
    }
}
