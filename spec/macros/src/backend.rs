//! The attribute on `Backend`, which saves writing its signatures out again.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{FnArg, ItemTrait, TraitItem, parse_quote};

pub(crate) fn expand(mut backend: ItemTrait) -> TokenStream {
    let mut forwarded = Vec::new();
    for item in &mut backend.items {
        let TraitItem::Fn(method) = item else { continue };
        let (signature, name) = (&method.sig, &method.sig.ident);
        if !name.to_string().starts_with("run_") {
            continue;
        }
        let arguments = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(argument) => Some(&argument.pat),
            FnArg::Receiver(_) => None,
        });
        forwarded.push(quote! {
            #[doc(hidden)]
            #signature {
                unsafe { $forward!(self.#name(#(#arguments),*)) }
            }
        });
        method.attrs.push(parse_quote!(#[cfg_attr(not(feature = "port"), doc(hidden))]));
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
    }
}
