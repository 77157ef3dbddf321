//! What each name in a closure stands for: a variable of its own, a constant or a capture.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Lifetime};

use super::{Code, private};

pub(super) struct Variable {
    name: Ident,
    pub(super) number: usize,
    pub(super) mutable: bool,
    /// Whether the native half holds a reference to it.
    borrowed: bool,
}

impl Variable {
    pub(super) fn code(&self, span: Span) -> Code {
        // The binding's own hygiene, so that rustc resolves the name as the tree does.
        let mut name = self.name.clone();
        name.set_span(name.span().located_at(span));
        let number = self.number;
        Code {
            native: if self.borrowed { at!(span=> (*#name)) } else { name.into_token_stream() },
            tree: at!(span=> __upsweep::Node::Variable(#number)),
        }
    }
}

/// How a closure uses something from outside. A later kind says more about its type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Use {
    Value,
    Indexed,
    Called,
}

#[derive(Default)]
pub(super) struct Names {
    /// Those in scope, innermost last.
    pub(super) variables: Vec<Variable>,
    declared: usize,
    captures: Vec<(Expr, Use)>,
    /// The labels of the enclosing loops, innermost last.
    pub(super) loops: Vec<Option<Lifetime>>,
}

impl Names {
    pub(super) fn declare(&mut self, name: &Ident, mutable: bool, borrowed: bool) -> usize {
        let number = self.declared;
        self.declared += 1;
        self.variables.push(Variable { name: name.clone(), number, mutable, borrowed });
        number
    }

    pub(super) fn variable(&self, name: &Ident) -> Option<&Variable> {
        self.variables.iter().rfind(|variable| variable.name.unraw() == name.unraw())
    }

    /// Captures `place`, once however often it is named, and returns its number.
    pub(super) fn capture(&mut self, place: &Expr, usage: Use) -> usize {
        let text = |place: &Expr| place.to_token_stream().to_string();
        let known = self.captures.iter().position(|(other, _)| text(other) == text(place));
        let number = known.unwrap_or_else(|| {
            self.captures.push((place.clone(), usage));
            self.captures.len() - 1
        });
        self.captures[number].1 = self.captures[number].1.max(usage);
        number
    }

    /// The nested pairs that hold the captures, and the pattern that takes them apart.
    pub(super) fn capture_list(&self) -> (TokenStream, TokenStream) {
        let end = at!(Span::call_site()=> ());
        let captures = self.captures.iter().enumerate();
        captures.rfold((end.clone(), end), |(values, names), (number, (place, usage))| {
            let (span, name) = (place.span(), private("capture", number));
            let value = match usage {
                Use::Value => at!(span=> __upsweep::value(&#place)),
                Use::Indexed => at!(span=> __upsweep::Lookup::capture(&#place)),
                Use::Called => at!(span=> __upsweep::Helper::capture(&#place)),
            };
            (at!(span=> (#value, #values)), at!(span=> (#name, #names)))
        })
    }
}

/// Whether Rust's naming rules make this a constant or a type, and not a variable.
pub(super) fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}
