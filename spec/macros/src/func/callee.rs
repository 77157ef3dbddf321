//! Calls whose meaning rustc decides from the types of their arguments.
//!
//! `a + b` may add numbers or call a user's `impl`, and `f(x)` may call a `func!` in a variable or
//! a `#[host_device]` function. The macro cannot tell which. So each call gets a *site*, a witness
//! of its name and its types, and both the native code and the tree ask the runtime's traits about
//! that.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Result};

use super::call::Operation;
use super::{Code, MAX_PARAMS, Translator, private, unzip};
use crate::name_key;

/// An operator, a method or an associated function, as a call names it.
#[derive(Clone)]
pub(crate) struct Callee {
    /// What it does to numbers, if they have it.
    operation: Option<Operation>,
    key: u64,
    /// The type whose `impl` has it, unless rustc is to infer that.
    owner: Option<TokenStream>,
    /// Whether it takes `self`, unless either will do.
    has_self: Option<bool>,
}

impl Callee {
    fn new(operation: Option<Operation>, text: &str) -> Self {
        Self { operation, key: name_key(text), owner: None, has_self: Some(true) }
    }

    pub(crate) fn unary(symbol: &str) -> Self {
        Self::new(Some(if symbol == "-" { Operation::NEGATE } else { Operation::NOT }), symbol)
    }

    pub(crate) fn binary(symbol: &str) -> Self {
        Self::new(Operation::of_operator(symbol).map(|(operation, _)| operation), symbol)
    }

    pub(crate) fn method(name: &Ident) -> Self {
        let name = name.unraw().to_string();
        Self::new(Operation::of_method(&name), &name)
    }

    /// As the function of an `impl` for `owner` defines it.
    pub(crate) fn defined_by(self, owner: TokenStream, has_self: bool) -> Self {
        Self { owner: Some(owner), has_self: Some(has_self), ..self }
    }

    /// As a call of the form `owner::name(..)` names it.
    pub(super) fn called_through(self, owner: TokenStream) -> Self {
        Self { owner: Some(owner), has_self: None, ..self }
    }

    /// Whether its arguments may be [raw](super::nan).
    pub(crate) fn takes_raw_arguments(&self) -> bool {
        self.operation.is_some_and(|operation| !operation.sees_bits())
    }

    pub(super) fn computes_floats(&self) -> bool {
        self.operation.is_some_and(Operation::computes_floats)
    }

    /// The type that stands for it in the runtime.
    pub(crate) fn name(&self, span: Span) -> TokenStream {
        let operation = self.operation.map_or("Other".into(), Operation::type_name);
        let operation = Ident::new(&operation, Span::mixed_site().located_at(span));
        let inferred = || at!(span=> _);
        let owner = self.owner.clone().unwrap_or_else(inferred);
        let (key, has_self) = (self.key, self.has_self.map_or_else(inferred, |it| at!(span=> #it)));
        at!(span=> __upsweep::Name<__upsweep::operation::#operation, #owner, #key, #has_self>)
    }
}

impl Translator {
    /// Calls an operator, a method or an associated function.
    pub(super) fn invoke<'a>(
        &mut self,
        span: Span,
        callee: &Callee,
        arguments: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<Code> {
        let (mut arguments, trees) =
            unzip(self.arguments(callee.takes_raw_arguments(), arguments)?);
        check_count(span, arguments.len())?;
        // A number is copied, since a later operand may assign to its variable. Others may be wide.
        if callee.operation.is_some_and(|operation| !operation.compares()) {
            arguments.iter_mut().for_each(|operand| *operand = at!(span=> { #operand }));
        }
        let site = self.site(span, callee, arguments.len());
        Ok(Code {
            native: at!(span=> __upsweep::Callee::call(#site, host, (#(&#arguments,)*))),
            tree: at!(span=> #site.node(&[#(#trees),*])),
        })
    }

    /// Calls a free `#[host_device]` function, or a `func!` if the path `may_be_variable`.
    pub(super) fn call_helper<'a>(
        &mut self,
        path: &Expr,
        may_be_variable: bool,
        arguments: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<Code> {
        let span = path.span();
        let (Code { native: kept, tree: capture }, helper) = if may_be_variable {
            self.names.capture_helper(path)
        } else {
            let (native, tree) = (at!(span=> NothingKept), at!(span=> Node::Block(&[])));
            let [native, tree] = [native, tree].map(|code| at!(span=> __upsweep::#code));
            (Code { native, tree }, at!(span=> &#path))
        };
        let (arguments, trees) = unzip(self.arguments(false, arguments)?);
        check_count(span, arguments.len())?;
        let constructor = match self.names.has_effects {
            true => at!(span=> in_effect(#helper)),
            false => at!(span=> of(#helper)),
        };
        let site = self.declare_site(span, &at!(span=> _), arguments.len(), constructor);
        if may_be_variable {
            self.sites.push(at!(span=> __upsweep::check_name(#site, &#path);));
        }
        Ok(Code {
            native: at!(span=> #site.call_helper(&#kept, host, (#(&#arguments,)*))),
            tree: at!(span=> #site.helper_node(&#capture, &[#(#trees),*])),
        })
    }

    /// Declares the site of a call with `count` arguments.
    pub(super) fn site(&mut self, span: Span, callee: &Callee, count: usize) -> Ident {
        // Only an expression can leave out generic arguments, as `Vec3::new` does.
        let constructor = match &callee.owner {
            Some(owner) => at! {span=> owned_by({
                use __upsweep::Owner as _;
                #owner::__upsweep_owner()
            })},
            None => at!(span=> new()),
        };
        let name = Callee { owner: None, ..callee.clone() }.name(span);
        self.declare_site(span, &name, count, constructor)
    }

    fn declare_site(
        &mut self,
        span: Span,
        name: &TokenStream,
        count: usize,
        constructor: impl ToTokens,
    ) -> Ident {
        let mut site = private("site", self.sites.len());
        site.set_span(site.span().located_at(span));
        let depth = match &self.item {
            Some(item) => item.depth.clone(),
            None => at!(span=> __upsweep::Outermost),
        };
        let params = vec![at!(span=> _); count];
        self.sites.push(at! {span=>
            let #site = __upsweep::Site::<#depth, #name, _, (#(#params,)*), _>::#constructor;
        });
        site
    }
}

fn check_count(span: Span, arguments: usize) -> Result<()> {
    if arguments <= MAX_PARAMS {
        return Ok(());
    }
    Err(syn::Error::new(span, "a call has at most six arguments; a tuple counts as one"))
}
