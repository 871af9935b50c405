//! Which regular expressions Java compiles, and so the registry.

use std::iter::Peekable;
use std::str::Chars;

/// The error says why Java cannot compile `pattern`.
pub(crate) fn check(pattern: &str) -> Checked {
    JavaSyntax { rest: pattern.chars().peekable() }.check()
}

type Checked<T = ()> = Result<T, &'static str>;

/// The grammar in the documentation of `java.util.regex.Pattern`.
struct JavaSyntax<'a> {
    rest: Peekable<Chars<'a>>,
}

impl JavaSyntax<'_> {
    fn check(mut self) -> Checked {
        let (mut open_groups, mut repeatable, mut comments) = (0_usize, false, false);
        while let Some(next) = self.rest.next() {
            repeatable = match next {
                '#' if comments => {
                    self.take_while(|character| character != '\n');
                    repeatable
                }
                '(' => {
                    open_groups += usize::from(self.group_opens(&mut comments)?);
                    false
                }
                ')' => {
                    open_groups = open_groups.checked_sub(1).ok_or("a `)` closes no group")?;
                    true
                }
                '|' => false,
                '*' | '+' | '?' if !repeatable => return Err("a `*`, `+` or `?` has nothing to repeat"),
                '*' | '+' | '?' | '{' => {
                    if next == '{' {
                        self.count()?;
                    }
                    self.rest.next_if(|&mode| mode == '?' || mode == '+');
                    false
                }
                '[' => self.class().map(|()| true)?,
                '\\' => self.escape(false).map(|_| true)?,
                _ => true,
            };
        }
        if open_groups == 0 { Ok(()) } else { Err("a group is never closed") }
    }

    /// Reads what follows `(`. False for bare flags such as `(?i)`.
    fn group_opens(&mut self, comments: &mut bool) -> Checked<bool> {
        if !self.eat('?') || self.rest.next_if(|&kind| ":=!>".contains(kind)).is_some() {
            return Ok(true);
        }
        if self.eat('<') {
            return if self.eat('=') || self.eat('!') {
                Ok(true)
            } else {
                self.group_name().map(|()| true)
            };
        }
        let flags = self.take_while(|flag| "idmsuxUc-".contains(flag));
        *comments |= flags.split('-').next().is_some_and(|set| set.contains('x'));
        match self.rest.next() {
            Some(':') => Ok(true),
            Some(')') => Ok(false),
            Some('P') => Err("Java writes a named group as `(?<name>…)`, without the `P`"),
            _ => Err("Java knows no such group or flag after `(?`"),
        }
    }

    fn group_name(&mut self) -> Checked {
        let name = self.take_while(|character| character.is_ascii_alphanumeric());
        let valid = name.starts_with(|first: char| first.is_ascii_alphabetic()) && self.eat('>');
        if valid {
            Ok(())
        } else {
            Err("Java allows only letters and digits in a group's name")
        }
    }

    fn count(&mut self) -> Checked {
        const MALFORMED: &str = "a `{` starts no count such as `{2,5}`; write a brace as `\\{`";
        let least: i32 = self.take_while(|digit| digit.is_ascii_digit()).parse().map_err(|_| MALFORMED)?;
        let most = if self.eat(',') {
            self.take_while(|digit| digit.is_ascii_digit())
        } else {
            String::new()
        };
        if !self.eat('}') {
            return Err(MALFORMED);
        }
        let ordered = most.is_empty() || most.parse().is_ok_and(|most: i32| least <= most);
        if ordered { Ok(()) } else { Err("a count's maximum is below its minimum") }
    }

    /// Reads what follows `[`. Classes nest in Java, and a `]` that comes first is a plain character.
    fn class(&mut self) -> Checked {
        const UNCLOSED: &str = "a character class is never closed; inside one, Java needs `[` written as `\\[`";
        let (mut depth, mut first) = (1_usize, true);
        self.eat('^');
        while depth > 0 {
            let low = match self.rest.next().ok_or(UNCLOSED)? {
                '[' => {
                    self.eat('^');
                    (depth, first) = (depth + 1, true);
                    continue;
                }
                ']' if !first => {
                    depth -= 1;
                    None
                }
                '\\' => self.escape(true)?,
                plain => Some(u32::from(plain)),
            };
            first = false;
            if let Some(low) = low
                && self.eat('-')
                && let Some(next) = self.rest.next_if(|&next| next != '[' && next != ']')
            {
                let high = if next == '\\' { self.escape(true)? } else { Some(next.into()) };
                if high.is_none_or(|high| high < low) {
                    return Err("a range in a character class runs backwards, or ends in a class");
                }
            }
        }
        Ok(())
    }

    /// Reads what follows a backslash, and gives the code point if it stands for a single one.
    fn escape(&mut self, in_class: bool) -> Checked<Option<u32>> {
        const UNKNOWN: &str = "Java does not know one of its backslash escapes";
        let letter = self.rest.next().ok_or("it ends in a backslash")?;
        let point = match letter {
            't' => 9,
            'n' => 10,
            'v' => 11,
            'f' => 12,
            'r' => 13,
            'a' => 7,
            'e' => 27,
            'c' => u32::from(self.rest.next().ok_or(UNKNOWN)?) ^ 64,
            '0' => self.digits(8, 1, 3).ok_or(UNKNOWN)?,
            'x' if self.eat('{') => match self.digits(16, 1, 8) {
                Some(point) if self.eat('}') => point,
                _ => return Err(UNKNOWN),
            },
            'x' => self.digits(16, 2, 2).ok_or(UNKNOWN)?,
            'u' => self.unicode_escape().ok_or(UNKNOWN)?,
            'd' | 'D' | 's' | 'S' | 'w' | 'W' | 'h' | 'H' | 'V' => return Ok(None),
            'p' | 'P' => return self.property().map(|()| None),
            'N' => return self.braced().map(|_| None).ok_or(UNKNOWN),
            'Q' => {
                while self.rest.next().is_some_and(|next| next != '\\' || !self.eat('E')) {}
                return Ok(None);
            }
            'k' if !in_class && self.eat('<') => return self.group_name().map(|()| None),
            'b' | 'B' | 'A' | 'G' | 'Z' | 'z' | 'R' | 'X' | '1'..='9' if !in_class => return Ok(None),
            _ if letter.is_ascii_alphanumeric() => return Err(UNKNOWN),
            _ => letter.into(),
        };
        Ok(Some(point))
    }

    /// Two escapes that form a surrogate pair are one character.
    fn unicode_escape(&mut self) -> Option<u32> {
        let unit = self.digits(16, 4, 4)?;
        let mut ahead = Self { rest: self.rest.clone() };
        if (0xD800..0xDC00).contains(&unit)
            && ahead.eat('\\')
            && ahead.eat('u')
            && let Some(low @ 0xDC00..0xE000) = ahead.digits(16, 4, 4)
        {
            *self = ahead;
            return Some(0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00));
        }
        Some(unit)
    }

    /// Java has the short category names and the POSIX ones. Scripts, blocks and the rest need a prefix.
    fn property(&mut self) -> Checked {
        const NAMES: &str = "L Lu Ll Lt Lm Lo LC LD L1 M Mn Me Mc N Nd Nl No Z Zs Zl Zp C Cc Cf Co Cs Cn P Pd Ps Pe Pc \
            Po Pi Pf S Sm Sc Sk So all ASCII Alnum Alpha Blank Cntrl Digit Graph Lower Print Punct Space Upper XDigit";
        let name = if self.rest.peek() == Some(&'{') {
            self.braced()
        } else {
            self.rest.next().map(String::from)
        };
        let known = name.is_some_and(|name| {
            NAMES.split(' ').any(|known| known == name)
                || name.contains('=')
                || ["Is", "In", "java"].iter().any(|prefix| name.starts_with(prefix))
        });
        if known {
            Ok(())
        } else {
            Err("Java does not know its `\\p` property; write `\\p{L}` or `\\p{IsLatin}`")
        }
    }

    fn braced(&mut self) -> Option<String> {
        if !self.eat('{') {
            return None;
        }
        let name = self.take_while(|character| character != '}');
        if self.eat('}') { Some(name) } else { None }
    }

    fn digits(&mut self, radix: u32, least: usize, most: usize) -> Option<u32> {
        let digits: String = (0..most)
            .map_while(|_| self.rest.next_if(|digit| digit.is_digit(radix)))
            .collect();
        if digits.len() < least {
            None
        } else {
            u32::from_str_radix(&digits, radix).ok()
        }
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.rest.next_if(|&character| wanted(character))).collect()
    }

    fn eat(&mut self, character: char) -> bool {
        self.rest.next_if_eq(&character).is_some()
    }
}
