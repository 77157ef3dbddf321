//! Attributes that save writing the signatures of `Backend` out again.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{FnArg, ImplItem, ItemImpl, ItemTrait, PatType, Signature, TraitItem, parse_quote};

fn is_primitive(signature: &Signature) -> bool {
    signature.ident.to_string().starts_with("run_")
}

/// The parameters after `self`.
fn parameters(signature: &Signature) -> impl Iterator<Item = &PatType> {
    signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(parameter) => Some(parameter),
        FnArg::Receiver(_) => None,
    })
}

/// The trait itself, and two macros that know its signatures.
pub(crate) fn declare(mut backend: ItemTrait) -> TokenStream {
    let (mut forwarded, mut typed) = (Vec::new(), Vec::new());
    for item in &mut backend.items {
        let TraitItem::Fn(method) = item else { continue };
        if is_primitive(&method.sig) {
            forwarded.push(forwarding_method(&method.sig));
            typed.push(typing_rule(&method.sig));
            method.attrs.push(parse_quote!(#[cfg_attr(not(feature = "port"), doc(hidden))]));
        }
    }
    quote! {
        #backend

        /// Writes every `run_` method of a backend that hands its calls to another.
        ///
        /// The body of each is `$forward!(self.run_name(arguments))`. The names in the signatures
        /// come from `use upsweep_spec::port::*`.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __forward_backend {
            ($forward:ident) => { #(#forwarded)* };
        }
        #[doc(inline)]
        pub use __forward_backend as forward_backend;

        #[doc(hidden)]
        #[macro_export]
        macro_rules! __typed_method { #(#typed)* }
        #[doc(hidden)]
        pub use __typed_method as typed_method;
    }
}

fn forwarding_method(signature: &Signature) -> TokenStream {
    let (name, arguments) = (&signature.ident, parameters(signature).map(|each| &each.pat));
    quote! {
        #[doc(hidden)]
        #signature {
            unsafe { $forward!(self.#name(#(#arguments),*)) }
        }
    }
}

/// The macro rule that takes this method with `_` for its parameters' types, and fills them in.
fn typing_rule(signature: &Signature) -> TokenStream {
    let Signature { ident: name, generics, .. } = signature;
    let generic_names = generics.type_params().map(|parameter| &parameter.ident);
    let types: Vec<_> = parameters(signature).map(|each| &each.ty).collect();
    let names: Vec<_> = (0..types.len()).map(|number| format_ident!("name{number}")).collect();
    quote! {
        (
            $(#[$attribute:meta])*
            unsafe fn #name $(<#(#generic_names),*>)? (& $this:ident #(, $#names:ident: _)* $(,)?)
                -> $result:ty $body:block
        ) => {
            $(#[$attribute])*
            unsafe fn #name #generics(&$this #(, $#names: #types)*) -> $result $body
        };
    }
}

/// The impl, with the trait's types in its `run_` methods.
pub(crate) fn implement(mut backend: ItemImpl) -> ItemImpl {
    for item in &mut backend.items {
        if let ImplItem::Fn(method) = item
            && is_primitive(&method.sig)
        {
            *item = parse_quote!(::upsweep_spec::port::typed_method! { #method });
        }
    }
    backend
}
