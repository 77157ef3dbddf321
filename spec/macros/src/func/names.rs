//! What each name in a closure stands for: a variable of its own, a constant or a capture.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Lifetime};

use super::{Code, bare, effect, private};

pub(super) struct Variable {
    name: Ident,
    pub(super) number: usize,
    pub(super) mutable: bool,
    /// Whether the native code holds a reference to it.
    borrowed: bool,
}

impl Variable {
    /// A use of the variable, by `name`.
    pub(super) fn code(&self, name: &Ident) -> Code {
        let (span, number) = (name.span(), self.number);
        Code {
            native: if self.borrowed { at!(span=> (*#name)) } else { name.to_token_stream() },
            tree: if_same(&self.name, name, &at!(span=> __upsweep::Node::Variable(#number))),
        }
    }
}

/// `node`, in a form that compiles only if rustc agrees that two names that are spelt alike are
/// one. They are not if just one comes from a `macro_rules!`, and a macro has no way to tell.
fn if_same(first: &Ident, again: &Ident, node: &TokenStream) -> TokenStream {
    at!(again.span()=> match #node { #first => #again })
}

/// The name at the start of a place.
fn root(place: &Expr) -> Option<&Ident> {
    match bare(place) {
        Expr::Field(field) => root(&field.base),
        Expr::Unary(unary) => root(&unary.expr),
        other => name_of(other),
    }
}

pub(super) fn name_of(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Path(path) => path.path.get_ident(),
        _ => None,
    }
}

/// How a closure uses something from outside. A later kind says more about its type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Use {
    Value,
    Indexed,
    /// With an atomic operation.
    Lent,
    Called,
}

#[derive(Default)]
pub(super) struct Names {
    /// Those in scope, innermost last.
    pub(super) variables: Vec<Variable>,
    /// How many have been declared, which is also the number of the next.
    pub(super) declared: usize,
    captures: Vec<(Expr, Use)>,
    /// The labels of the enclosing loops, innermost last.
    pub(super) loops: Vec<Option<Lifetime>>,
    /// Whether the closure may borrow vectors to change them, and call others that do.
    pub(super) has_effects: bool,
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

    /// Captures `place`, once however often it is named.
    pub(super) fn capture(&mut self, place: &Expr, usage: Use) -> Code {
        let text = |place: &Expr| place.to_token_stream().to_string();
        let known = self.captures.iter().position(|(other, _)| text(other) == text(place));
        let number = known.unwrap_or_else(|| {
            self.captures.push((place.clone(), usage));
            self.captures.len() - 1
        });
        self.captures[number].1 = self.captures[number].1.max(usage);

        let (span, name) = (place.span(), private("capture", number));
        let node = at!(span=> __upsweep::Node::Capture(#number));
        let tree = match (root(&self.captures[number].0), root(place)) {
            (Some(first), Some(again)) if first != "self" => if_same(first, again, &node),
            _ => node,
        };
        Code { native: at!(span=> (*#name)), tree }
    }

    /// Captures a function that is called, and gives a reference to it that is valid outside the
    /// closure. Each call of a generic function may infer other types, so only the first shares its
    /// reference with the capture.
    pub(super) fn capture_helper(&mut self, place: &Expr) -> (Code, TokenStream) {
        let number = self.captures.len();
        let code = self.capture(place, Use::Called);
        let reference = match self.captures.len() > number {
            true => helper_name(number, place).into_token_stream(),
            false => at!(place.span()=> &#place),
        };
        (code, reference)
    }

    /// The statements that declare the references of [`capture_helper`](Self::capture_helper).
    pub(super) fn helpers(&self) -> TokenStream {
        let called = self.captures.iter().enumerate().filter(|(_, (_, by))| *by == Use::Called);
        let declare = |(number, (place, _)): (usize, &(Expr, Use))| {
            let name = helper_name(number, place);
            at!(place.span()=> let #name = &#place;)
        };
        called.map(declare).collect()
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
                Use::Lent => effect::lent(place),
                Use::Called if self.has_effects => effect::helper(&helper_name(number, place)),
                Use::Called => {
                    let helper = helper_name(number, place);
                    at!(span=> __upsweep::Helper::capture(#helper))
                }
            };
            (at!(span=> (#value, #values)), at!(span=> (#name, #names)))
        })
    }
}

fn helper_name(number: usize, place: &Expr) -> Ident {
    Ident::new(&format!("helper{number}"), Span::mixed_site().located_at(place.span()))
}

/// Whether Rust's naming rules make this a constant or a type, and not a variable.
pub(super) fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}
