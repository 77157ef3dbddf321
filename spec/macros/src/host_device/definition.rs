//! One `#[host_device]` function, as a closure that `func!` can translate.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Block, Expr, FnArg, GenericParam, Generics, Pat, Path, Result, ReturnType, Signature, Type,
    Visibility, parse_quote,
};

use super::owner::Owner;
use super::{hygienic, referent};
use crate::func::{Item, MAX_PARAMS, expand_closure, refuse};

/// All of its tokens are valid outside its `impl`.
pub(super) struct Definition<'a> {
    root: &'a Path,
    name: Ident,
    is_free: bool,
    /// The `self` of an operator such as `+=`, which returns its new value.
    assigned: Option<Expr>,
    /// Those of its `impl` and its own.
    generics: Generics,
    patterns: Vec<TokenStream>,
    /// A parameter that is a reference has the type that it refers to.
    types: Vec<TokenStream>,
    result: TokenStream,
    body: TokenStream,
}

impl<'a> Definition<'a> {
    pub(super) fn new(
        root: &'a Path,
        signature: &Signature,
        body: &Block,
        owner: Option<&Owner>,
        assigns: bool,
    ) -> Result<Self> {
        check(signature, assigns)?;
        let resolve = |tokens: &dyn ToTokens| match owner {
            Some(owner) => owner.resolve(tokens.to_token_stream()),
            None => tokens.to_token_stream(),
        };
        let param = |param: &FnArg| match param {
            FnArg::Receiver(receiver) => {
                let (mutability, name) = (receiver.mutability, receiver.self_token);
                (resolve(&quote!(#mutability #name)), resolve(referent(&receiver.ty)))
            }
            FnArg::Typed(typed) => (resolve(&typed.pat), resolve(referent(&typed.ty))),
        };
        let (patterns, types): (Vec<_>, Vec<_>) = signature.inputs.iter().map(param).unzip();
        let receiver = signature.receiver().filter(|_| assigns);
        let assigned =
            receiver.map(|it| syn::parse2::<Expr>(resolve(&it.self_token))).transpose()?;
        let (result, body) = match &signature.output {
            _ if assigned.is_some() => (types[0].clone(), resolve(&quote!({ #body; #assigned }))),
            ReturnType::Type(_, ty) => (resolve(ty), resolve(body)),
            ReturnType::Default => (quote!(()), resolve(body)),
        };

        let all = || owner.map(|owner| &owner.generics).into_iter().chain([&signature.generics]);
        let params = all().flat_map(|generics| &generics.params);
        let params = params.filter(|param| !matches!(param, GenericParam::Lifetime(_)));
        let bounds = all().flat_map(|generics| &generics.where_clause);
        let bounds = bounds.flat_map(|clause| &clause.predicates);
        let mut generics: Generics = syn::parse2(resolve(&quote!(<#(#params),*>)))?;
        generics.where_clause = Some(syn::parse2(resolve(&quote!(where #(#bounds),*)))?);

        let (name, is_free) = (signature.ident.clone(), owner.is_none());
        Ok(Self { root, name, is_free, assigned, generics, patterns, types, result, body })
    }

    /// The items by which a function calls this one, under the type `name`. They go in its body.
    pub(super) fn callee(
        &self,
        visibility: &Visibility,
        name: &TokenStream,
        has_raw_params: bool,
    ) -> Result<TokenStream> {
        let Self { root, types, result, .. } = self;
        let span = self.name.span();
        let [runtime, code, depth] =
            ["__upsweep", "__code", "__Depth"].map(|it| hygienic(it, span));
        let item = Item {
            free_name: self.is_free.then(|| self.name.clone()),
            depth: quote!(<#depth as #runtime::Depth>::Deeper),
            has_raw_params,
            assigned: self.assigned.clone(),
        };
        let func =
            expand_closure(root, &syn::parse2(self.closure(has_raw_params))?, Some(&item), false)?;

        // Rust has no check for cycles of calls, but it instantiates each function that is called.
        // Each call adds one to a depth in the types, so a cycle reaches the limit as it compiles.
        let advice = format!(
            "`{}` is part of a recursion, or of a chain of over 32 calls. \
             Every function must end, so use a `for`",
            self.name
        );
        let depth_check = quote_spanned! {span=>
            const { ::core::assert!(!<#depth as #runtime::Depth>::IS_TOO_DEEP, #advice) };
        };

        // As a type of the user's crate, the marker lets the impl through the orphan rule. With the
        // function's visibility, it also keeps a private function private.
        let (declaration, marker) = marker(visibility, &hygienic("__Marker", span), &self.generics);
        let (generics, bounds) =
            (Vec::from_iter(&self.generics.params), &self.generics.where_clause);
        let (arguments, params) = (generic_arguments(&self.generics), quote!((#(#types,)*)));
        let instance = quote!(#code::<#(#arguments,)* #depth>());
        Ok(quote! {
            use #root::func::runtime as #runtime;
            #declaration

            #[inline(always)]
            #[allow(clippy::multiple_bound_locations)]
            fn #code<#(#generics,)* #depth: #runtime::Depth>()
                -> #runtime::Func<#params, #result, impl #runtime::Body<#params, #result>>
            #bounds
            {
                #depth_check
                #func
            }

            // SAFETY: both methods use one function, which captures nothing.
            #[diagnostic::do_not_recommend]
            unsafe impl<#(#generics),*> #runtime::Callee<#marker, #params, #result> for #name #bounds {
                #[inline(always)]
                fn call<#depth: #runtime::Depth>(
                    _: #runtime::Site<#depth, Self, #marker, #params, #result>,
                    __host: #runtime::Host<'_>,
                    __params: <#params as #runtime::Params>::Refs<'_>,
                ) -> #result {
                    __host.call(&#instance, __params)
                }

                fn action<#depth: #runtime::Depth>() -> #runtime::Action {
                    #runtime::Action::of(&#instance)
                }
            }
        })
    }

    fn closure(&self, has_raw_params: bool) -> TokenStream {
        let Self { patterns, types, result, body, .. } = self;
        if !has_raw_params {
            return quote!(|#(#patterns: #types),*| -> #result #body);
        }
        // Each `let` makes its value canonical if the variable's bits may be seen.
        let operand = |number| hygienic(&format!("__operand{number}"), self.name.span());
        let operands = Vec::from_iter((0..types.len()).map(operand));
        quote!(|#(#operands: #types),*| -> #result { #(let #patterns = #operands;)* #body })
    }

    /// The body that runs the native code on the host, after the items of [`callee`](Self::callee).
    /// It makes each parameter of `signature` a plain name.
    pub(super) fn host_call(
        &self,
        signature: &mut Signature,
        first_is_wrapped: bool,
    ) -> TokenStream {
        let span = self.name.span();
        let [runtime, code] = ["__upsweep", "__code"].map(|name| hygienic(name, span));
        let reference = |(number, param): (usize, &mut FnArg)| {
            let (name, ty) = match param {
                FnArg::Receiver(receiver) => {
                    receiver.mutability = receiver.mutability.filter(|_| self.assigned.is_some());
                    (receiver.self_token.to_token_stream(), &*receiver.ty)
                }
                FnArg::Typed(typed) => {
                    let name = match &*typed.pat {
                        Pat::Ident(variable) => variable.ident.clone(),
                        other => hygienic(&format!("argument{number}"), other.span()),
                    };
                    typed.pat = parse_quote!(#name);
                    (name.into_token_stream(), &*typed.ty)
                }
            };
            match ty {
                _ if first_is_wrapped && number == 0 => quote!(#runtime::Argument::get(&#name)),
                Type::Reference(_) => quote!(&*#name),
                _ => quote!(&#name),
            }
        };
        let references = Vec::from_iter(signature.inputs.iter_mut().enumerate().map(reference));
        let arguments = generic_arguments(&self.generics);
        let receiver =
            signature.receiver().filter(|_| self.assigned.is_some()).map(|it| it.self_token);
        let assignment = receiver.map(|receiver| quote!(*#receiver =));
        quote! {
            // SAFETY: the function captures nothing.
            #assignment unsafe {
                #runtime::on_host(&#code::<#(#arguments,)* #runtime::Outermost>(), (#(#references,)*))
            }
        }
    }
}

/// Refuses a signature that a function cannot have.
fn check(signature: &Signature, assigns: bool) -> Result<()> {
    if signature.asyncness.is_some() || signature.unsafety.is_some() {
        return refuse(signature, "a `#[host_device]` function cannot be `async` or `unsafe`");
    }
    if signature.inputs.len() > MAX_PARAMS {
        let advice = "a function has at most six parameters; a tuple counts as one";
        return refuse(&signature.inputs, advice);
    }
    if let ReturnType::Type(_, ty) = &signature.output
        && let Type::Reference(_) = **ty
    {
        return refuse(ty, "leave out the `&`: a function returns a value");
    }
    for param in signature.inputs.iter().skip(assigns.into()) {
        let ty = match param {
            FnArg::Receiver(receiver) => &*receiver.ty,
            FnArg::Typed(typed) => &*typed.ty,
        };
        if matches!(ty, Type::Reference(reference) if reference.mutability.is_some()) {
            let advice = "a function cannot change its argument: return the new value, \
                          or move this to an `impl` without `#[host_device]`";
            return refuse(param, advice);
        }
    }
    Ok(())
}

/// The declaration of an empty type that has these generic parameters, and the type with them.
pub(super) fn marker(
    visibility: &Visibility,
    name: &Ident,
    generics: &Generics,
) -> (TokenStream, TokenStream) {
    let declared = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(ty) => Some(ty.ident.to_token_stream()),
        GenericParam::Const(constant) => Some(constant.to_token_stream()),
        GenericParam::Lifetime(_) => None,
    });
    let (types, arguments) =
        (generics.type_params().map(|ty| &ty.ident), generic_arguments(generics));
    let declaration = quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #visibility struct #name<#(#declared),*>(::core::marker::PhantomData<(#(#types,)*)>);
    };
    (declaration, quote!(#name<#(#arguments),*>))
}

/// The names of the generic types and constants.
fn generic_arguments(generics: &Generics) -> Vec<&Ident> {
    let names = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(ty) => Some(&ty.ident),
        GenericParam::Const(constant) => Some(&constant.ident),
        GenericParam::Lifetime(_) => None,
    });
    names.collect()
}
