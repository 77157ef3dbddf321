//! The `impl` block around a function. The translated body lies outside it, where `self` and `Self`
//! have no meaning.

use proc_macro2::{Group, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Generics, Ident, ImplItem, ItemImpl, PathArguments, Type};

use super::hygienic;

/// The variable that takes the place of `self`.
const RECEIVER: &str = "__self";

pub(super) struct Owner {
    pub(super) generics: Generics,
    /// Its generic arguments follow a `::`, so that it is valid in an expression too.
    ty: Type,
    associated_types: Vec<(Ident, Type)>,
}

impl Owner {
    pub(super) fn of(block: &ItemImpl) -> Self {
        let mut ty = (*block.self_ty).clone();
        if let Type::Path(path) = &mut ty {
            for segment in &mut path.path.segments {
                if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
                    arguments.colon2_token.get_or_insert_default();
                }
            }
        }
        let associated_types = block.items.iter().filter_map(|item| match item {
            ImplItem::Type(alias) => Some((alias.ident.clone(), alias.ty.clone())),
            _ => None,
        });
        Self { generics: block.generics.clone(), ty, associated_types: associated_types.collect() }
    }

    pub(super) fn ty(&self) -> TokenStream {
        self.ty.to_token_stream()
    }

    /// `tokens`, with `self`, `Self` and `Self::Output` replaced by what they stand for.
    pub(super) fn resolve(&self, tokens: TokenStream) -> TokenStream {
        let tokens = Vec::from_iter(tokens);
        let (mut rest, mut resolved) = (&tokens[..], TokenStream::new());
        while let [first, later @ ..] = rest {
            rest = later;
            let member = match later {
                [TokenTree::Punct(colon), TokenTree::Punct(_), member, ..]
                    if colon.as_char() == ':' && colon.spacing() == Spacing::Joint =>
                {
                    Some(member.to_string())
                }
                _ => None,
            };
            let associated =
                self.associated_types.iter().find(|(name, _)| Some(name.to_string()) == member);
            resolved.extend(match (first, associated) {
                (TokenTree::Ident(name), Some((_, ty))) if name == "Self" => {
                    rest = &later[3..];
                    self.resolve(ty.to_token_stream())
                }
                (TokenTree::Ident(name), _) if name == "Self" => match &self.ty {
                    ty @ Type::Array(_) if member.is_some() => quote!(<#ty>),
                    ty => ty.to_token_stream(),
                },
                // Before a `::`, `self` is the module.
                (TokenTree::Ident(name), _) if name == "self" && member.is_none() => {
                    hygienic(RECEIVER, name.span()).into_token_stream()
                }
                (TokenTree::Group(group), _) => {
                    let mut inner = Group::new(group.delimiter(), self.resolve(group.stream()));
                    inner.set_span(group.span());
                    inner.into_token_stream()
                }
                (other, _) => other.to_token_stream(),
            });
        }
        resolved
    }
}
