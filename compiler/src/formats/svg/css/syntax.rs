//! CSS text as parts, declarations and conditions.

use cssparser::{ParseError, Parser, Token};

/// The levels of brackets past which a block counts as empty, since each takes a call to read.
pub const NESTING: usize = 32;

/// A token, or a whole function or block.
pub struct Part<'a> {
    pub token: Token<'a>,
    pub text: &'a str,
    /// What is between its brackets.
    pub inner: &'a str,
    /// From its start to the end of the source.
    rest: &'a str,
}

pub struct Declaration<'a> {
    pub name: &'a str,
    pub value: &'a str,
    pub important: bool,
}

/// The parts of `text`, less white space and comments.
pub fn parts(text: &str) -> Vec<Part<'_>> {
    if let Some(link) = bare_link(text) {
        return vec![Part { token: Token::UnquotedUrl(link.into()), text, inner: "", rest: text }];
    }
    let (mut parser, mut parts) = (Parser::new(text), Vec::new());
    loop {
        parser.skip_whitespace();
        let start = parser.position();
        let Ok(token) = parser.next().cloned() else { return parts };
        let mut inner = "";
        if bracket(&token).is_some() {
            _ = parser.parse_nested_block(|block| {
                let start = block.position();
                inner = if skip(block, NESTING) { block.slice_from(start) } else { "" };
                Ok::<(), ParseError<()>>(())
            });
        }
        parts.push(Part { token, text: parser.slice_from(start), inner, rest: &text[start.byte_index()..] });
    }
}

/// The bracket that ends the block which `token` starts.
fn bracket(token: &Token<'_>) -> Option<&'static str> {
    match token {
        Token::CurlyBracketBlock => Some("}"),
        Token::SquareBracketBlock => Some("]"),
        Token::Function(_) | Token::ParenthesisBlock => Some(")"),
        _ => None,
    }
}

/// Reads to the end of a block, unless that has more than these `levels` of blocks in it.
fn skip(block: &mut Parser<'_>, levels: usize) -> bool {
    while let Ok(token) = block.next() {
        let inside = |inner: &mut Parser<'_>| Ok::<_, ParseError<()>>(skip(inner, levels - 1));
        if bracket(token).is_some() && !(levels > 0 && block.parse_nested_block(inside).unwrap_or(false)) {
            return false;
        }
    }
    true
}

/// What ends any comment, string and blocks that `text` leaves open.
pub fn ending(text: &str) -> String {
    match parts(text).last().filter(|last| last.is_open()) {
        Some(last) => ending(last.inner) + bracket(&last.token).unwrap_or(")"),
        None => "\n/**/".into(),
    }
}

/// The source from the first of `parts` to the last.
pub fn span<'a>(parts: &[Part<'a>]) -> &'a str {
    let (Some(first), Some(last)) = (parts.first(), parts.last()) else { return "" };
    &first.rest[..first.rest.len() - last.rest.len() + last.text.len()]
}

/// `text` with each word as it reads, if it has escapes.
pub fn unescaped(text: &str) -> Option<String> {
    let read = |part: &Part<'_>| match &part.token {
        Token::Ident(word) if !word.contains(char::is_whitespace) => word.to_string(),
        _ => part.text.into(),
    };
    text.contains('\\').then(|| parts(text).iter().map(read).collect::<Vec<_>>().join(" "))
}

/// What a value points to if it is one `url()` that needs no tokens, as most are.
pub fn bare_link(value: &str) -> Option<&str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() | matches!(byte, b'#' | b'-' | b'_' | b'.');
    value
        .strip_prefix("url(")?
        .strip_suffix(')')
        .filter(|link| link.bytes().fold(true, |all, byte| all & is_plain(byte)))
}

/// The items of a list with commas.
pub fn list<'p, 'a>(parts: &'p [Part<'a>]) -> impl Iterator<Item = &'p [Part<'a>]> {
    parts.split(|part| part.token == Token::Comma)
}

impl Part<'_> {
    pub fn is(&self, word: &str) -> bool {
        match (&self.token, word.strip_prefix('@')) {
            (Token::AtKeyword(name), Some(word)) => name.eq_ignore_ascii_case(word),
            _ => self.text.eq_ignore_ascii_case(word),
        }
    }

    pub fn is_length(&self) -> bool {
        matches!(self.token, Token::Dimension { .. } | Token::Percentage { .. })
    }

    /// The name of a function, in lower case.
    pub fn function(&self) -> Option<String> {
        if let Token::Function(name) = &self.token { Some(name.to_ascii_lowercase()) } else { None }
    }

    /// What a string holds, or a `url()` points to.
    pub fn link(&self) -> Option<String> {
        match &self.token {
            Token::UnquotedUrl(link) | Token::QuotedString(link) => Some(link.trim().into()),
            _ if self.function()? == "url" => parts(self.inner).first()?.link(),
            _ => None,
        }
    }

    /// Whether it would take in whatever followed it.
    pub fn is_open(&self) -> bool {
        parts(&format!("{}\n;", self.text)).len() == 1
    }

    /// Whether it is the block of a rule. Two braces start a template's placeholder.
    pub fn is_block(&self) -> bool {
        self.token == Token::CurlyBracketBlock && !self.text.starts_with("{{")
    }
}

pub fn declaration<'a>(parts: &[Part<'a>]) -> Option<Declaration<'a>> {
    let [name, colon, value @ ..] = parts else { return None };
    let (value, important) = match value {
        [value @ .., mark, word] if mark.is("!") && word.is("important") => (value, true),
        _ => (value, false),
    };
    colon.is(":").then(|| Declaration { name: name.text, value: span(value), important })
}

/// The declarations of a `style` attribute.
pub fn declarations(style: &str) -> Vec<Declaration<'_>> {
    parts(style).split(|part| part.token == Token::Semicolon).filter_map(declaration).collect()
}

/// Whether the condition of an `@media` or `@supports` holds. `test` decides each term.
pub fn holds(condition: &[Part<'_>], test: &dyn Fn(&[Part<'_>]) -> bool) -> bool {
    let has = |word| condition.iter().any(|part| part.is(word));
    let terms = |word| condition.split(move |part| part.is(word));
    match condition {
        [_, second, ..] if second.is("only") || second.is("not") => false,
        [first, rest @ ..] if first.is("not") => !holds(rest, test),
        [first, rest @ ..] if first.is("only") => holds(rest, test),
        _ if has("or") => terms("or").any(|term| holds(term, test)),
        _ if has("and") => terms("and").all(|term| holds(term, test)),
        [group] if group.token == Token::ParenthesisBlock => holds(&parts(group.inner), test),
        _ => test(condition),
    }
}
