//! Finds the statements of a kernel file from its text alone, since a compiler says nothing of a
//! template that is never instantiated or of a branch that `if constexpr` discards.

use std::ops::Range;

use crate::kernel_text::{Token, span, tokens};

/// The bytes of each statement that does something at run time, and of each empty function body.
/// The heads of branches and loops are left out, as they have run if their bodies have.
pub(crate) fn statements(source: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    find_bodies(&tokens(source), &mut found);
    found.sort_by_key(|statement| statement.start);
    found
}

/// How many tokens the first item has: a whole group in brackets, or else one token.
fn item_len(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let closes = |token: &Token| {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    tokens.iter().position(closes).expect("brackets are balanced") + 1
}

fn items<'t, 'a>(mut tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut items = Vec::new();
    while !tokens.is_empty() {
        items.extend(tokens.split_off(..item_len(tokens)));
    }
    items
}

fn inside<'t, 'a>(group: &'t [Token<'a>]) -> &'t [Token<'a>] {
    &group[1..group.len() - 1]
}

/// Looks through declarations and expressions for the bodies of functions and lambdas.
fn find_bodies(tokens: &[Token], found: &mut Vec<Range<usize>>) {
    // The first token of each item since the declaration began.
    let mut head = Vec::new();
    for item in items(tokens) {
        let first = item[0].text;
        if first == "{" && is_function_head(&head) {
            // The compiler itself runs a `constexpr` function, where nothing can count it.
            let is_constexpr = head.contains(&"constexpr");
            match inside(item) {
                _ if is_constexpr => {}
                [] => found.push(span(item)),
                body => find_statements(body, found),
            }
        } else if item.len() > 1 {
            find_bodies(inside(item), found);
        }
        match first {
            ";" | "{" => head.clear(),
            _ => head.push(first),
        }
    }
}

/// Whether braces after these items hold a body, and not a type's members or an initialiser.
fn is_function_head(head: &[&str]) -> bool {
    match head {
        [.., "alignas" | "decltype", "("] => false,
        [.., "("] | [.., "(", "const"] | ["["] | [.., "=" | "," | "return", "["] => true,
        _ => head.windows(3).any(|three| matches!(three, ["(" | "const", "-", ">"])),
    }
}

fn find_statements(body: &[Token], found: &mut Vec<Range<usize>>) {
    let (items, mut at, mut offset) = (items(body), 0, 0);
    while at < items.len() {
        let firsts = Vec::from_iter(items[at..].iter().map(|item| item[0].text));
        let through = |end| firsts.iter().position(|&it| it == end).map_or(firsts.len(), |n| n + 1);
        let (count, is_statement) = match firsts[..] {
            ["{" | "else" | "do" | "UNROLL" | "NO_UNROLL", ..] => (1, false),
            ["if" | "for" | "while" | "switch", ..] => (through("("), false),
            ["case" | "default", ..] => {
                // A label ends at a colon that is not half of a `::`.
                let is_lone = |n: usize| firsts[n - 1] != ":" && firsts[n + 1] != ":";
                ((1..firsts.len()).find(|&n| firsts[n] == ":" && is_lone(n)).unwrap() + 1, false)
            }
            _ => (through(";"), true),
        };
        let len: usize = items[at..at + count].iter().map(|item| item.len()).sum();
        let part = &body[offset..offset + len];
        if firsts[0] == "{" {
            find_statements(inside(part), found);
        } else {
            find_bodies(part, found);
        }
        if is_statement && does_something(&firsts[..count]) {
            found.push(span(part));
        }
        (at, offset) = (at + count, offset + len);
    }
}

/// Whether a statement whose items start with these tokens is more than a declaration.
fn does_something(firsts: &[&str]) -> bool {
    match firsts {
        ["constexpr" | "static" | "static_assert" | "struct" | "union" | "using", ..] => false,
        ["return" | "break" | "continue" | "(", ..] => true,
        _ => firsts.windows(2).any(|two| match two {
            ["alignas" | "decltype" | "sizeof", "("] => false,
            _ => matches!(two, [_, "=" | "(" | "{"] | ["+", "+"] | ["-", "-"]),
        }),
    }
}
